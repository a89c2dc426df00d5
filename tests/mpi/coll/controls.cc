#include "tests/mpi/coll/controls.h"

#include "tests/mpi/harness.h"

namespace halyard::test {
namespace {

class ToolInterface : public testing::Environment {
  void SetUp() override {
    int provided = 0;
    ASSERT_EQ(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided), MPI_SUCCESS);
  }
  void TearDown() override { MPI_T_finalize(); }
};

const testing::Environment* const tool_interface = testing::AddGlobalTestEnvironment(new ToolInterface);

/// Has the latest value of a performance variable; counters count from when it was made.
class Gauge {
 public:
  Gauge(const std::string& name, int variable_class) {
    int index = 0;
    int count = 0;
    EXPECT_EQ(MPI_T_pvar_get_index(name.c_str(), variable_class, &index), MPI_SUCCESS) << name;
    MPI_T_pvar_session_create(&session_);
    EXPECT_EQ(MPI_T_pvar_handle_alloc(session_, index, nullptr, &handle_, &count), MPI_SUCCESS);
    MPI_T_pvar_start(session_, MPI_T_PVAR_ALL_HANDLES);
  }
  Gauge(const Gauge&) = delete;
  ~Gauge() { MPI_T_pvar_session_free(&session_); }

  template <class Value>
  Value read() const {
    Value value = 0;
    EXPECT_EQ(MPI_T_pvar_read(session_, handle_, &value), MPI_SUCCESS);
    return value;
  }

 private:
  MPI_T_pvar_session session_ = MPI_T_PVAR_SESSION_NULL;
  MPI_T_pvar_handle handle_ = MPI_T_PVAR_HANDLE_NULL;
};

}  // namespace

bool write_control(const std::string& name, int value) {
  int index = 0;
  if (MPI_T_cvar_get_index(name.c_str(), &index) != MPI_SUCCESS) return false;
  MPI_Datatype type = MPI_DATATYPE_NULL;
  MPI_T_cvar_get_info(index, nullptr, nullptr, nullptr, &type, nullptr, nullptr, nullptr, nullptr, nullptr);
  int size = 0;
  MPI_Type_size(type, &size);
  const bool flag = value != 0;
  const std::int64_t wide = value;
  const void* const narrow = size == sizeof flag ? static_cast<const void*>(&flag) : &value;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  int count = 0;
  MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count);
  EXPECT_EQ(MPI_T_cvar_write(handle, size == sizeof wide ? &wide : narrow), MPI_SUCCESS) << name;
  MPI_T_cvar_handle_free(&handle);
  return true;
}

int algorithm_used(const std::string& collective) {
  return Gauge("coll_tuned_" + collective + "_algorithm_used", MPI_T_PVAR_CLASS_STATE).read<int>();
}

int messages_sent_by(const std::function<void()>& call) {
  // An inquiry about a slow rank would count too.
  write_control("coll_base_inquiry_delay", 0);
  const Gauge sm("btl_sm_messages_sent", MPI_T_PVAR_CLASS_COUNTER);
  const Gauge tcp("btl_tcp_messages_sent", MPI_T_PVAR_CLASS_COUNTER);
  const auto total = [&] { return sm.read<unsigned long long>() + tcp.read<unsigned long long>(); };
  const auto before = total();
  call();
  return static_cast<int>(total() - before);
}

Forced::Forced(const std::string& collective, int algorithm, const Settings& settings)
    : parameter_("coll_tuned_" + collective + "_algorithm") {
  write(algorithm, settings);
}

Forced::~Forced() { write(0, {}); }

void Forced::write(int algorithm, const Settings& settings) const {
  EXPECT_TRUE(write_control(parameter_, algorithm));
  write_control(parameter_ + "_segmentsize", settings.segment);
  write_control(parameter_ + "_max_requests", settings.requests);
  for (const char* name : {"_chain_fanout", "_knomial_radix", "_tree_fanout"})
    write_control(parameter_ + name, settings.fanout);
}

}  // namespace halyard::test
