#include "tests/mpi/tool/support.h"

namespace halyard::test {
namespace {

using Elements = std::vector<MPI_Count>;

struct Listener {
  static void on_event(MPI_T_event_instance event, MPI_T_event_registration /*registration*/, MPI_T_cb_safety safety,
                       void* state) {
    auto& self = *static_cast<Listener*>(state);
    Elements whole(self.elements);
    EXPECT_OK(MPI_T_event_copy(event, whole.data()));
    MPI_Count last = 0;
    EXPECT_OK(MPI_T_event_read(event, self.elements - 1, &last));
    EXPECT_EQ(last, whole.back());
    EXPECT_EQ(MPI_T_event_read(event, self.elements, &last), MPI_T_ERR_INVALID_INDEX);
    int source = -1;
    EXPECT_OK(MPI_T_event_get_source(event, &source));
    EXPECT_EQ(source, 0);
    EXPECT_OK(MPI_T_event_get_timestamp(event, &self.time));
    self.safety = safety;
    self.seen.push_back(whole);
  }
  static void on_dropped(MPI_Count count, MPI_T_event_registration /*registration*/, int /*source*/,
                         MPI_T_cb_safety /*safety*/, void* state) {
    static_cast<Listener*>(state)->dropped += count;
  }
  static void on_freed(MPI_T_event_registration /*registration*/, MPI_T_cb_safety /*safety*/, void* state) {
    ++static_cast<Listener*>(state)->frees;
  }

  Listener(const char* name, MPI_Comm comm, MPI_T_cb_safety level) {
    int index = 0;
    EXPECT_OK(MPI_T_event_get_index(name, &index));
    EXPECT_OK(MPI_T_event_get_info(index, {}, {}, {}, {}, {}, &elements, {}, {}, {}, {}, {}));
    EXPECT_OK(MPI_T_event_handle_alloc(index, &comm, MPI_INFO_NULL, &registration));
    EXPECT_OK(MPI_T_event_register_callback(registration, level, MPI_INFO_NULL, this, on_event));
    EXPECT_OK(MPI_T_event_set_dropped_handler(registration, on_dropped));
  }

  void stop() {
    EXPECT_OK(MPI_T_event_handle_free(registration, this, on_freed));
    EXPECT_EQ(frees, 1);
    EXPECT_EQ(MPI_T_event_handle_free(registration, this, on_freed), MPI_T_ERR_INVALID_HANDLE);
  }

  MPI_T_event_registration registration = nullptr;
  int elements = 0;
  std::vector<Elements> seen;
  MPI_T_cb_safety safety = MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE;
  MPI_Count time = 0;
  MPI_Count dropped = 0;
  int frees = 0;
};

class Events : public WithTool {
 protected:
  /// From `source`, which has to be sent to by the same call, so that it waits before it is received.
  static void pass_unexpected(MPI_Comm comm, int destination, int source, int tag) {
    double value = 0;
    MPI_Send(&value, 1, MPI_DOUBLE, destination, tag, comm);
    MPI_Probe(source, tag, comm, MPI_STATUS_IGNORE);
    MPI_Recv(&value, 1, MPI_DOUBLE, source, tag, comm, MPI_STATUS_IGNORE);
  }
  static MPI_Count now() {
    MPI_Count time = 0;
    EXPECT_OK(MPI_T_source_get_timestamp(0, &time));
    return time;
  }
};

TEST_F(Events, DescribeTheirElementsAndSource) {
  int index = 0;
  int elements = 2;
  int bind = 0;
  std::vector<MPI_Datatype> types(3, MPI_DATATYPE_NULL);
  std::vector<MPI_Aint> displacements(3, -1);
  MPI_T_enum names = MPI_T_ENUM_NULL;
  MPI_Info info = MPI_INFO_NULL;
  EXPECT_OK(MPI_T_event_get_index("pml_ob1_unexpected_insert", &index));
  EXPECT_OK(MPI_T_event_get_info(index, {}, {}, {}, types.data(), displacements.data(), &elements, &names, &info, {},
                                 {}, &bind));
  EXPECT_EQ(std::pair(elements, bind), std::pair(3, MPI_T_BIND_MPI_COMM));
  EXPECT_EQ(types, (std::vector{MPI_COUNT, MPI_COUNT, MPI_DATATYPE_NULL}));
  EXPECT_EQ(displacements, (std::vector<MPI_Aint>{0, 8, -1}));
  MPI_Info_free(&info);
  char name[10] = "";
  int length = sizeof name;
  EXPECT_OK(MPI_T_enum_get_item(names, 1, nullptr, name, &length));
  EXPECT_STREQ(name, "tag");

  MPI_Count ticks = 0;
  EXPECT_OK(MPI_T_source_get_info(0, {}, {}, {}, {}, {}, &ticks, {}, {}));
  const double before = MPI_Wtime();
  const double seconds = static_cast<double>(now()) / static_cast<double>(ticks);
  EXPECT_TRUE(before - 1e-6 <= seconds && seconds <= MPI_Wtime() + 1e-6);
  EXPECT_OK(MPI_T_source_get_num(&index));
  EXPECT_EQ(MPI_T_source_get_timestamp(index, &ticks), MPI_T_ERR_INVALID_INDEX);
}

TEST_F(Events, FollowOneCommunicatorsUnexpectedMessages) {
  Listener inserts("pml_ob1_unexpected_insert", comm, MPI_T_CB_REQUIRE_THREAD_SAFE);
  Listener removes("pml_ob1_unexpected_remove", comm, MPI_T_CB_REQUIRE_MPI_RESTRICTED);
  const MPI_Count start = now();
  MPI_Barrier(comm);
  pass_unexpected(MPI_COMM_WORLD, next, previous, 6);
  pass_unexpected(comm, next, previous, 7);
  // Progress delivers them, with no call of MPI_T.
  for (int flag = 0; removes.seen.empty();) MPI_Iprobe(rank, 99, comm, &flag, MPI_STATUS_IGNORE);
  const std::vector<Elements> expected{{previous, 7, 8}};
  EXPECT_EQ(inserts.seen, expected);
  EXPECT_EQ(removes.seen, expected);
  EXPECT_EQ(inserts.safety, MPI_T_CB_REQUIRE_MPI_RESTRICTED);
  EXPECT_TRUE(start <= inserts.time && inserts.time <= removes.time && removes.time <= now());

  inserts.stop();
  MPI_Barrier(comm);
  pass_unexpected(comm, next, previous, 8);
  removes.stop();
  EXPECT_EQ(inserts.seen.size(), 1);
  EXPECT_EQ(removes.seen.size(), 2);
}

TEST_F(Events, WaitForAnUnrestrictedCallbackUpToALimit) {
  Listener listener("pml_ob1_unexpected_insert", comm, MPI_T_CB_REQUIRE_NONE);
  for (int tag = 0; tag < 65540; ++tag) pass_unexpected(comm, rank, rank, tag);
  EXPECT_TRUE(listener.seen.empty());
  listener.stop();
  EXPECT_EQ(listener.safety, MPI_T_CB_REQUIRE_NONE);
  EXPECT_EQ(listener.dropped, 4);
  ASSERT_EQ(listener.seen.size(), 65536);
  EXPECT_EQ(listener.seen.back(), (Elements{rank, 65535, 8}));
}

TEST_F(Events, TellOfWritesAndErrors) {
  Listener writes("mca_parameter_written", MPI_COMM_NULL, MPI_T_CB_REQUIRE_NONE);
  Listener errors("mpi_error_raised", MPI_COMM_NULL, MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE);
  EXPECT_EQ(write("pml_rendezvous_method", 99), MPI_T_ERR_INVALID);
  EXPECT_OK(write("pml_rendezvous_method", 0));
  EXPECT_EQ(writes.seen.size(), 1);
  EXPECT_EQ(writes.seen[0][0], control_index("pml_rendezvous_method"));
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  const int code = MPI_Send(nullptr, 0, MPI_INT, size, 0, comm);
  EXPECT_EQ(errors.seen, (std::vector<Elements>{{MPI_ERR_RANK, code}}));
  writes.stop();
  errors.stop();
}

TEST_F(Events, ACallbackMayFreeItsOwnRegistration) {
  Listener listener("mca_parameter_written", MPI_COMM_NULL, MPI_T_CB_REQUIRE_THREAD_SAFE);
  const auto free_it = [](MPI_T_event_instance /*event*/, MPI_T_event_registration registration,
                          MPI_T_cb_safety /*safety*/, void* state) {
    EXPECT_OK(MPI_T_event_handle_free(registration, state, Listener::on_freed));
    EXPECT_EQ(static_cast<Listener*>(state)->frees, 0);
  };
  EXPECT_OK(
      MPI_T_event_register_callback(listener.registration, MPI_T_CB_REQUIRE_NONE, MPI_INFO_NULL, &listener, free_it));
  EXPECT_OK(write("pml_rendezvous_method", 0));
  EXPECT_OK(write("pml_rendezvous_method", 0));
  EXPECT_EQ(listener.frees, 1);
  EXPECT_TRUE(listener.seen.empty());
}

TEST_F(Events, TakeHintsAndReportNoneInUse) {
  Listener listener("mpi_error_raised", MPI_COMM_NULL, MPI_T_CB_REQUIRE_NONE);
  MPI_Info infos[2] = {};
  EXPECT_OK(MPI_T_event_handle_set_info(listener.registration, MPI_INFO_ENV));
  EXPECT_OK(MPI_T_event_callback_set_info(listener.registration, MPI_T_CB_REQUIRE_NONE, MPI_INFO_ENV));
  EXPECT_OK(MPI_T_event_handle_get_info(listener.registration, &infos[0]));
  EXPECT_OK(MPI_T_event_callback_get_info(listener.registration, MPI_T_CB_REQUIRE_NONE, &infos[1]));
  for (MPI_Info& info : infos) {
    int keys = -1;
    MPI_Info_get_nkeys(info, &keys);
    EXPECT_EQ(keys, 0);
    MPI_Info_free(&info);
  }
  EXPECT_EQ(MPI_T_event_callback_set_info(listener.registration, static_cast<MPI_T_cb_safety>(1), MPI_INFO_NULL),
            MPI_T_ERR_INVALID);
  listener.stop();
}

}  // namespace
}  // namespace halyard::test
