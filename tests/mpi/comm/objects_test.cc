// What hangs on communicators: attributes, info, names and error handlers.

#include <climits>
#include <cstdlib>
#include <optional>
#include <vector>

#include "tests/mpi/harness.h"

namespace halyard::test {
namespace {

MPI_Comm duplicate(MPI_Comm comm) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(comm, &copy);
  return copy;
}

std::optional<int> attribute(MPI_Comm comm, int key) {
  int* value = nullptr;
  int found = 0;
  MPI_Comm_get_attr(comm, key, &value, &found);
  return found != 0 ? std::optional(*value) : std::nullopt;
}

/// Records the values that are deleted, and fails with `code`.
struct Deletions {
  std::vector<int> values;
  int code = MPI_SUCCESS;

  int make_key(MPI_Comm_copy_attr_function* copy) {
    const auto record = [](MPI_Comm, int, void* value, void* state) {
      auto& self = *static_cast<Deletions*>(state);
      self.values.push_back(*static_cast<int*>(value));
      return self.code;
    };
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(copy, record, &key, this);
    return key;
  }
};

TEST(Attributes, AreCopiedAndDeletedNewestFirst) {
  Deletions deletions;
  int copied = deletions.make_key(MPI_COMM_DUP_FN);
  int dropped = deletions.make_key(MPI_COMM_NULL_COPY_FN);
  int values[] = {1, 2, 3};
  MPI_Comm comm = duplicate(MPI_COMM_SELF);
  MPI_Comm_set_attr(comm, copied, &values[0]);
  MPI_Attr_put(comm, dropped, &values[1]);
  MPI_Comm_set_attr(comm, copied, &values[2]);
  MPI_Comm copy = duplicate(comm);
  EXPECT_EQ(attribute(copy, copied), 3);
  EXPECT_EQ(attribute(copy, dropped), std::nullopt);

  const int stale = copied;
  MPI_Comm_free_keyval(&copied);
  copied = stale;
  MPI_Comm_free_keyval(&copied);
  MPI_Keyval_free(&dropped);
  MPI_Comm_free(&comm);
  MPI_Comm_free(&copy);
  EXPECT_EQ(deletions.values, (std::vector{1, 3, 2, 3}));
  expect_error(MPI_ERR_KEYVAL, "was freed", [&] { return MPI_Comm_delete_attr(MPI_COMM_SELF, stale); });
}

TEST(Attributes, AFailingCallbacksCodeComesBackUnchanged) {
  Deletions deletions{.values = {}, .code = MPI_ERR_IO};
  int key = deletions.make_key([](MPI_Comm, int, void*, void*, void*, int*) { return 4242; });
  int value = 1;
  MPI_Comm comm = duplicate(MPI_COMM_SELF);
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  MPI_Comm_set_attr(comm, key, &value);
  EXPECT_EQ(MPI_Comm_dup(comm, &copy), 4242);
  EXPECT_EQ(MPI_Comm_free(&comm), MPI_ERR_IO);
  EXPECT_EQ(attribute(comm, key), 1);
  deletions.code = MPI_SUCCESS;
  EXPECT_EQ(MPI_Comm_free(&comm), MPI_SUCCESS);
  MPI_Comm_free_keyval(&key);
}

TEST(Attributes, Predefined) {
  EXPECT_EQ(attribute(MPI_COMM_WORLD, MPI_TAG_UB), INT_MAX);
  EXPECT_EQ(attribute(MPI_COMM_WORLD, MPI_APPNUM), std::getenv("HALYARD_TEST_SECOND_PROGRAM") != nullptr ? 1 : 0);
  EXPECT_GE(attribute(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE), 1);
  expect_error(MPI_ERR_KEYVAL, "is predefined", [] { return MPI_Comm_set_attr(MPI_COMM_WORLD, MPI_TAG_UB, nullptr); });
  int key = MPI_KEYVAL_INVALID;
  MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, MPI_TYPE_NULL_DELETE_FN, &key, nullptr);
  expect_error(MPI_ERR_KEYVAL, "made for datatypes", [&] { return MPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr); });
  MPI_Type_free_keyval(&key);
}

std::optional<std::string> value_of(MPI_Info info, const char* key) {
  char value[MPI_MAX_INFO_VAL + 1];
  int found = 0;
  MPI_Info_get(info, key, MPI_MAX_INFO_VAL, value, &found);
  return found != 0 ? std::optional<std::string>(value) : std::nullopt;
}

TEST(Info, KeepsKeysInOrderAndTruncatesValues) {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info copy = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, "zebra", "old");
  MPI_Info_set(info, "ant", "small");
  MPI_Info_set(info, "zebra", "striped");
  MPI_Info_dup(info, &copy);
  MPI_Info_delete(info, "zebra");
  EXPECT_EQ(value_of(info, "zebra"), std::nullopt);

  char text[MPI_MAX_INFO_KEY];
  MPI_Info_get_nthkey(copy, 0, text);
  EXPECT_STREQ(text, "zebra");
  int length = 4;
  int found = 0;
  MPI_Info_get_string(copy, "zebra", &length, text, &found);
  EXPECT_STREQ(text, "str");
  EXPECT_EQ(length, 8);

  expect_error(MPI_ERR_INFO_NOKEY, "'zebra'", [&] { return MPI_Info_delete(info, "zebra"); });
  expect_error(MPI_ERR_INFO_KEY, "300 characters",
               [&] { return MPI_Info_set(info, std::string(300, 'k').c_str(), "v"); });
  expect_error(MPI_ERR_ARG, "n is 1", [&] { return MPI_Info_get_nthkey(info, 1, text); });
  MPI_Info_free(&info);
  MPI_Info_free(&copy);
}

TEST(Info, DescribesTheEnvironment) {
  EXPECT_EQ(value_of(MPI_INFO_ENV, "maxprocs"), std::to_string(size_of()));
  EXPECT_TRUE(value_of(MPI_INFO_ENV, "command").value_or("").ends_with("comm_tests"));
  expect_error(MPI_ERR_INFO, "MPI_INFO_ENV", [] { return MPI_Info_set(MPI_INFO_ENV, "host", "elsewhere"); });
}

TEST(Info, ACommunicatorReportsTheHintsThatItKnows) {
  MPI_Info info = MPI_INFO_NULL;
  MPI_Info_create(&info);
  MPI_Info_set(info, "mpi_assert_no_any_tag", "true");
  MPI_Info_set(info, "unknown", "true");
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &comm);
  MPI_Info_free(&info);
  MPI_Comm_get_info(comm, &info);
  EXPECT_EQ(value_of(info, "mpi_assert_no_any_tag"), "true");
  EXPECT_EQ(value_of(info, "mpi_assert_no_any_source"), "false");
  EXPECT_EQ(value_of(info, "unknown"), std::nullopt);
  MPI_Info_free(&info);
  MPI_Comm_free(&comm);
}

TEST(Names, AreNotInheritedAndAreCutToFit) {
  const auto name_of = [](MPI_Comm comm) {
    char name[MPI_MAX_OBJECT_NAME];
    int length = 0;
    MPI_Comm_get_name(comm, name, &length);
    return std::string(name, length);
  };
  MPI_Comm comm = duplicate(MPI_COMM_WORLD);
  EXPECT_EQ(name_of(MPI_COMM_WORLD), "MPI_COMM_WORLD");
  EXPECT_EQ(name_of(MPI_COMM_NULL), "MPI_COMM_NULL");
  EXPECT_EQ(name_of(comm), "");
  MPI_Comm_set_name(comm, " rows  ");
  EXPECT_EQ(name_of(comm), " rows");
  MPI_Comm_set_name(comm, std::string(500, 'x').c_str());
  EXPECT_EQ(name_of(comm), std::string(MPI_MAX_OBJECT_NAME - 1, 'x'));
  MPI_Comm_free(&comm);
}

int class_of(int code) {
  int error_class = 0;
  MPI_Error_class(code, &error_class);
  return error_class;
}

std::string text_of(int code) {
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  MPI_Error_string(code, text, &length);
  return text;
}

std::vector<std::pair<MPI_Comm, int>> calls;

void record_call(MPI_Comm* comm, int* code, ...) { calls.emplace_back(*comm, *code); }

TEST(Errors, HandlersAreInheritedAndOutliveTheirHandles) {
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_create_errhandler(record_call, &handler);
  MPI_Comm parent = duplicate(MPI_COMM_SELF);
  MPI_Comm_set_errhandler(parent, handler);
  MPI_Errhandler_free(&handler);
  MPI_Comm comm = duplicate(parent);
  MPI_Comm_free(&parent);

  const int code = MPI_Send(nullptr, 0, MPI_INT, 7, 0, comm);
  EXPECT_EQ(MPI_Comm_call_errhandler(comm, MPI_ERR_IO), MPI_SUCCESS);
  EXPECT_EQ(calls, (decltype(calls){{comm, code}, {comm, MPI_ERR_IO}}));
  EXPECT_EQ(text_of(code), "MPI_Send: invalid rank (MPI_ERR_RANK): dest is 7, but the communicator has ranks 0 to 0");

  for (int failures = 0; failures < 500; ++failures)
    ASSERT_LT(MPI_Send(nullptr, 0, MPI_INT, 0, -9, comm), MPI_ERR_LASTCODE);
  EXPECT_EQ(class_of(code), MPI_ERR_RANK);
  EXPECT_EQ(text_of(code), "invalid rank (MPI_ERR_RANK)");
  MPI_Comm_free(&comm);
}

TEST(Errors, EveryStandardClassHasAText) {
  for (int error_class = MPI_SUCCESS; error_class <= MPI_ERR_ABI; ++error_class) {
    EXPECT_EQ(class_of(error_class), error_class);
    EXPECT_NE(text_of(error_class).find("(MPI_"), std::string::npos);
  }
  int error_class = 0;
  expect_error(MPI_ERR_ARG, "errorcode is -3", [&] { return MPI_Error_class(-3, &error_class); });
}

TEST(Errors, TheApplicationAddsAndRemovesItsOwn) {
  int error_class = 0;
  int code = 0;
  MPI_Add_error_class(&error_class);
  MPI_Add_error_code(error_class, &code);
  EXPECT_EQ(attribute(MPI_COMM_WORLD, MPI_LASTUSEDCODE), error_class);
  EXPECT_EQ(class_of(code), error_class);
  EXPECT_EQ(text_of(code), "");
  MPI_Add_error_string(code, "the mesh is tangled");
  EXPECT_EQ(text_of(code), "the mesh is tangled");

  expect_error(MPI_ERR_ARG, "has not added", [] { return MPI_Add_error_string(MPI_ERR_RANK, "mine"); });
  expect_error(MPI_ERR_ARG, "still has the code", [&] { return MPI_Remove_error_class(error_class); });
  expect_error(MPI_ERR_ARG, "still has a string", [&] { return MPI_Remove_error_code(code); });
  MPI_Remove_error_string(code);
  MPI_Remove_error_code(code);
  MPI_Remove_error_class(error_class);
  EXPECT_EQ(attribute(MPI_COMM_WORLD, MPI_LASTUSEDCODE), MPI_ERR_LASTCODE);
}

}  // namespace
}  // namespace halyard::test
