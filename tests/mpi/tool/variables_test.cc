#include <algorithm>
#include <atomic>
#include <set>
#include <thread>

#include "tests/mpi/tool/support.h"

namespace halyard::test {
namespace {

using Controls = WithTool;

TEST_F(Controls, DescribeThemselves) {
  char name[100] = "";
  int name_length = sizeof name;
  int help_length = 0;
  int verbosity = 0;
  int bind = 0;
  int scope = 0;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_T_enum names = MPI_T_ENUM_NULL;
  const int index = control_index("btl_vader_eager_limit");
  EXPECT_OK(
      MPI_T_cvar_get_info(index, name, &name_length, &verbosity, &type, &names, nullptr, &help_length, &bind, &scope));
  EXPECT_STREQ(name, "btl_sm_eager_limit");
  EXPECT_EQ(name_length, 19);
  EXPECT_GT(help_length, 20);
  EXPECT_EQ(std::tuple(verbosity, type, names, bind, scope),
            std::tuple(MPI_T_VERBOSITY_TUNER_BASIC, MPI_UNSIGNED_LONG, MPI_T_ENUM_NULL, MPI_T_BIND_NO_OBJECT,
                       MPI_T_SCOPE_LOCAL));
  name_length = 4;
  EXPECT_OK(MPI_T_cvar_get_info(index, name, &name_length, {}, {}, {}, {}, {}, {}, {}));
  EXPECT_STREQ(name, "btl");
  EXPECT_EQ(name_length, 4);
}

TEST_F(Controls, NameTheirValues) {
  MPI_T_enum names = MPI_T_ENUM_NULL;
  EXPECT_OK(MPI_T_cvar_get_info(control_index("coll_tuned_bcast_algorithm"), {}, {}, {}, {}, &names, {}, {}, {}, {}));
  int items = 0;
  int value = 0;
  char name[100] = "";
  int length = sizeof name;
  EXPECT_OK(MPI_T_enum_get_info(names, &items, nullptr, nullptr));
  EXPECT_OK(MPI_T_enum_get_item(names, 6, &value, name, &length));
  EXPECT_EQ(std::tuple(items, value, std::string(name)), std::tuple(10, 6, "binomial"));
  EXPECT_EQ(MPI_T_enum_get_item(names, items, &value, name, &length), MPI_T_ERR_INVALID_INDEX);
  EXPECT_EQ(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &items, name, &length), MPI_T_ERR_INVALID_HANDLE);
}

TEST_F(Controls, TheEagerLimitActsOnTheNextSend) {
  const auto leaves_before_its_receive = [&] {
    std::vector<char> sent(500);
    std::vector<char> received(500);
    MPI_Request request = MPI_REQUEST_NULL;
    int done = 0;
    MPI_Isend(sent.data(), 500, MPI_CHAR, rank, 0, comm, &request);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Recv(received.data(), 500, MPI_CHAR, rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    return done != 0;
  };
  const auto usual = read<unsigned long>("btl_self_eager_limit");
  EXPECT_TRUE(leaves_before_its_receive());
  EXPECT_OK(write("btl_self_eager_limit", 100UL));
  EXPECT_EQ(read<unsigned long>("btl_self_eager_limit"), 100UL);
  EXPECT_FALSE(leaves_before_its_receive());
  EXPECT_OK(write("btl_self_eager_limit", usual));
  EXPECT_TRUE(leaves_before_its_receive());
}

TEST_F(Controls, RefuseWhatWouldNotAct) {
  const auto window = read<unsigned long>("pml_credit_window");
  EXPECT_EQ(write("pml_credit_window", 4096UL), MPI_T_ERR_CVAR_SET_NEVER);
  EXPECT_EQ(read<unsigned long>("pml_credit_window"), window);
  EXPECT_EQ(write("btl_self_eager_limit", ~0UL), MPI_T_ERR_INVALID);
  EXPECT_EQ(write("coll_tuned_bcast_algorithm", 99), MPI_T_ERR_INVALID);

  EXPECT_OK(write("coll_tuned_use_dynamic_rules", 0));
  EXPECT_EQ(write("coll_tuned_bcast_algorithm", 1), MPI_T_ERR_CVAR_SET_NOT_NOW);
  EXPECT_OK(write("coll_tuned_bcast_algorithm", 0));
  EXPECT_OK(write("coll_tuned_use_dynamic_rules", 1));
  EXPECT_EQ(read<int>("coll_tuned_bcast_algorithm"), 0);
}

TEST_F(Controls, MistakesHaveTheirCodes) {
  int number = 0;
  EXPECT_EQ(MPI_T_cvar_get_index("no_such_thing", &number), MPI_T_ERR_INVALID_NAME);
  EXPECT_EQ(MPI_T_cvar_get_num(nullptr), MPI_T_ERR_INVALID);
  MPI_T_cvar_handle handle = control("btl");
  MPI_T_cvar_handle stale = handle;
  EXPECT_EQ(MPI_T_cvar_read(handle, nullptr), MPI_T_ERR_INVALID);
  EXPECT_OK(MPI_T_cvar_handle_free(&handle));
  EXPECT_EQ(handle, MPI_T_CVAR_HANDLE_NULL);
  EXPECT_EQ(MPI_T_cvar_read(stale, &number), MPI_T_ERR_INVALID_HANDLE);
  EXPECT_OK(MPI_T_cvar_get_num(&number));
  for (const int index : {-1, number}) {
    EXPECT_EQ(MPI_T_cvar_handle_alloc(index, nullptr, &stale, &number), MPI_T_ERR_INVALID_INDEX);
    EXPECT_EQ(stale, MPI_T_CVAR_HANDLE_NULL);
  }
}

using Categories = WithTool;

TEST_F(Categories, HoldEverythingOnce) {
  std::multiset<int> members[3];
  int categories = 0;
  EXPECT_OK(MPI_T_category_get_num(&categories));
  for (int category = 0; category < categories; ++category) {
    int counts[3] = {};
    EXPECT_OK(MPI_T_category_get_info(category, {}, {}, {}, {}, &counts[0], &counts[1], {}));
    EXPECT_OK(MPI_T_category_get_num_events(category, &counts[2]));
    for (int kind = 0;
         const auto get : {MPI_T_category_get_cvars, MPI_T_category_get_pvars, MPI_T_category_get_events}) {
      std::vector<int> indices(counts[kind], -1);
      EXPECT_OK(get(category, counts[kind], indices.data()));
      members[kind++].insert(indices.begin(), indices.end());
    }
  }
  for (int kind = 0; const auto get_num : {MPI_T_cvar_get_num, MPI_T_pvar_get_num, MPI_T_event_get_num}) {
    std::multiset<int> all;
    int total = 0;
    EXPECT_OK(get_num(&total));
    while (total-- > 0) all.insert(total);
    EXPECT_EQ(members[kind++], all);
  }

  int framework = 0;
  int component = 0;
  std::vector<int> inner(categories, -1);
  EXPECT_OK(MPI_T_category_get_index("btl", &framework));
  EXPECT_OK(MPI_T_category_get_index("btl_sm", &component));
  EXPECT_OK(MPI_T_category_get_categories(framework, categories, inner.data()));
  EXPECT_EQ(std::ranges::count(inner, component), 1);
  EXPECT_EQ(MPI_T_category_get_cvars(categories, 1, inner.data()), MPI_T_ERR_INVALID_INDEX);
}

class Measures : public WithTool {
 protected:
  void SetUp() override {
    WithTool::SetUp();
    EXPECT_OK(MPI_T_pvar_session_create(&session));
  }

  MPI_T_pvar_handle measure(const std::string& name, int variable_class, int expected_count = 1) {
    int index = 0;
    int count = 0;
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
    EXPECT_OK(MPI_T_pvar_get_index(name.c_str(), variable_class, &index)) << name;
    EXPECT_OK(MPI_T_pvar_handle_alloc(session, index, &comm, &handle, &count));
    EXPECT_EQ(count, expected_count);
    return handle;
  }
  template <class T>
  std::vector<T> values(MPI_T_pvar_handle handle, int count = 1) {
    std::vector<T> result(count);
    EXPECT_OK(MPI_T_pvar_read(session, handle, result.data()));
    return result;
  }
  unsigned long long counted(MPI_T_pvar_handle handle) { return values<unsigned long long>(handle)[0]; }
  void send_round(int distance, int bytes) {
    const std::vector<char> sent(bytes);
    std::vector<char> received(bytes);
    MPI_Sendrecv(sent.data(), bytes, MPI_CHAR, (rank + distance) % size, 0, received.data(), bytes, MPI_CHAR,
                 (rank + size - distance) % size, 0, comm, MPI_STATUS_IGNORE);
  }

  MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
};

TEST_F(Measures, ShowThatAWriteSteersTheNextCollective) {
  MPI_T_pvar_handle used = measure("coll_tuned_bcast_algorithm_used", MPI_T_PVAR_CLASS_STATE);
  for (const int algorithm : {1, 6, 3}) {
    EXPECT_OK(write("coll_tuned_bcast_algorithm", algorithm));
    int value = rank;
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    EXPECT_EQ(values<int>(used)[0], algorithm);
  }
  EXPECT_OK(write("coll_tuned_bcast_algorithm", 0));

  int value = 0;
  EXPECT_EQ(MPI_T_pvar_start(session, used), MPI_T_ERR_PVAR_NO_STARTSTOP);
  EXPECT_EQ(MPI_T_pvar_reset(session, used), MPI_T_ERR_PVAR_NO_WRITE);
  EXPECT_EQ(MPI_T_pvar_write(session, used, &value), MPI_T_ERR_PVAR_NO_WRITE);
  EXPECT_OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
  EXPECT_EQ(MPI_T_pvar_read(session, MPI_T_PVAR_ALL_HANDLES, &value), MPI_T_ERR_INVALID_HANDLE);
  EXPECT_EQ(MPI_T_pvar_get_index("coll_tuned_bcast_algorithm_used", MPI_T_PVAR_CLASS_COUNTER, &value),
            MPI_T_ERR_INVALID_NAME);
}

TEST_F(Measures, CountTrafficWhileStarted) {
  MPI_T_pvar_handle messages = measure("btl_self_messages_sent", MPI_T_PVAR_CLASS_COUNTER);
  MPI_T_pvar_handle bytes = measure("btl_self_bytes_sent", MPI_T_PVAR_CLASS_COUNTER);
  MPI_T_pvar_handle shared = measure("btl_sm_bytes_sent", MPI_T_PVAR_CLASS_COUNTER);
  send_round(0, 1);
  EXPECT_OK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
  for (const int length : {10, 1000000}) send_round(0, length);
  for (int repeat = 0; size > 1 && repeat < 3; ++repeat) send_round(1, 8);
  EXPECT_OK(MPI_T_pvar_stop(session, messages));
  send_round(0, 100);
  EXPECT_EQ(counted(messages), 2);
  EXPECT_EQ(counted(shared), size > 1 ? 24 : 0);

  unsigned long long value = 0;
  EXPECT_OK(MPI_T_pvar_readreset(session, bytes, &value));
  EXPECT_EQ(value, 1000110);
  EXPECT_EQ(counted(bytes), 0);
  EXPECT_OK(MPI_T_pvar_write(session, bytes, &value));
  send_round(0, 5);
  EXPECT_EQ(counted(bytes), 1000115);
  EXPECT_OK(MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES));
  EXPECT_EQ(counted(bytes) + counted(messages), 0);
}

TEST_F(Measures, KeepSessionsApart) {
  MPI_T_pvar_handle handle = measure("btl_self_messages_sent", MPI_T_PVAR_CLASS_COUNTER);
  MPI_T_pvar_session other = MPI_T_PVAR_SESSION_NULL;
  EXPECT_OK(MPI_T_pvar_session_create(&other));
  EXPECT_OK(MPI_T_pvar_start(other, MPI_T_PVAR_ALL_HANDLES));
  send_round(0, 1);
  EXPECT_EQ(counted(handle), 0);
  EXPECT_EQ(MPI_T_pvar_handle_free(other, &handle), MPI_T_ERR_INVALID_HANDLE);
  EXPECT_OK(MPI_T_pvar_session_free(&session));
  EXPECT_EQ(MPI_T_pvar_start(session, handle), MPI_T_ERR_INVALID_SESSION);
  EXPECT_EQ(MPI_T_pvar_start(other, handle), MPI_T_ERR_INVALID_HANDLE);
}

TEST_F(Measures, GiveQueueLengthsBySource) {
  MPI_T_pvar_handle unexpected = measure("pml_ob1_unexpected_msgq_length", MPI_T_PVAR_CLASS_SIZE, size);
  MPI_T_pvar_handle posted = measure("pml_ob1_posted_recvq_length", MPI_T_PVAR_CLASS_SIZE, size);
  MPI_T_pvar_handle wild = measure("pml_ob1_posted_any_source_length", MPI_T_PVAR_CLASS_SIZE);
  const auto from_previous = [&](unsigned length) {
    std::vector<unsigned> lengths(size);
    lengths[previous] = length;
    return lengths;
  };
  // So many that the arrivals below make the matcher hash them, some under one key.
  std::vector<MPI_Request> requests(31);
  for (int index = 0; index < 31; ++index) {
    MPI_Irecv(nullptr, 0, MPI_INT, index < 29 ? previous : MPI_ANY_SOURCE, 10 + index / 3, comm, &requests[index]);
    if (index != 20) continue;
    MPI_Barrier(comm);
    for (const int tag : {0, 0, 1}) MPI_Send(nullptr, 0, MPI_INT, next, tag, comm);
    MPI_Probe(previous, 1, comm, MPI_STATUS_IGNORE);
  }
  EXPECT_EQ(values<unsigned>(unexpected, size), from_previous(3));
  EXPECT_EQ(values<unsigned>(posted, size), from_previous(29));
  EXPECT_EQ(values<unsigned>(wild)[0], 2);

  MPI_Barrier(comm);
  for (int index = 0; index < 31; ++index) MPI_Send(nullptr, 0, MPI_INT, next, 10 + index / 3, comm);
  MPI_Waitall(31, requests.data(), MPI_STATUSES_IGNORE);
  for (const int tag : {0, 0, 1}) MPI_Recv(nullptr, 0, MPI_INT, previous, tag, comm, MPI_STATUS_IGNORE);
  EXPECT_EQ(values<unsigned>(unexpected, size), from_previous(0));
  EXPECT_EQ(values<unsigned>(posted, size), from_previous(0));
}

TEST_F(Measures, CanBeReadByAThreadBesideAProgramThatHasNone) {
  int provided = 0;
  EXPECT_OK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
  EXPECT_EQ(provided, MPI_THREAD_MULTIPLE);
  MPI_T_pvar_handle unexpected = measure("pml_ob1_unexpected_msgq_length", MPI_T_PVAR_CLASS_SIZE, size);
  std::atomic<bool> is_over = false;
  std::thread sampler([&] {
    for (; !is_over; std::this_thread::yield()) EXPECT_LE(values<unsigned>(unexpected, size)[rank], 50);
  });
  for (int round = 0; round < 500; ++round) {
    for (int tag = 0; tag < 50; ++tag) MPI_Send(nullptr, 0, MPI_INT, rank, tag, comm);
    for (int tag = 50; tag-- > 0;) MPI_Recv(nullptr, 0, MPI_INT, rank, tag, comm, MPI_STATUS_IGNORE);
  }
  is_over = true;
  sampler.join();
  EXPECT_OK(MPI_T_finalize());
}

}  // namespace
}  // namespace halyard::test
