#include "runtime/modex/pmi2_library.h"

#include <dlfcn.h>
#include <slurm/pmi2.h>
#include <unistd.h>

#include <cstdlib>

#include "runtime/error.h"

namespace halyard::pmi2 {
namespace {

static_assert(Library::value_limit < PMI2_MAX_VALLEN);

void check(int status, std::string_view action) {
  if (status != PMI2_SUCCESS) throw Error("cannot {}: PMI2 reports error {}", action, status);
}

/// Room for a string that the library fills in.
class Answer {
 public:
  explicit Answer(int capacity = PMI2_MAX_VALLEN) : text_(capacity + 1, '\0') {}

  char* data() { return text_.data(); }
  int capacity() const { return static_cast<int>(text_.size()) - 1; }
  std::string text() const { return text_.substr(0, text_.find('\0')); }

 private:
  std::string text_;
};

}  // namespace

template <class Function>
Function* Library::find(const char* name) const {
  void* const address = ::dlsym(handle_, name);
  if (address == nullptr) throw Error("libpmi2 has no function {}", name);
  return reinterpret_cast<Function*>(address);
}

#define LOADED(function) find<decltype(function)>(#function)

Library::Library() : handle_(::dlopen("libpmi2.so.0", RTLD_NOW | RTLD_LOCAL)) {
  if (handle_ == nullptr) {
    throw Error("the launcher offers PMI2, but Slurm's library for it cannot be loaded: {}", ::dlerror())
        .note("install it on every node, add its folder to LD_LIBRARY_PATH, or use srun --mpi=pmix");
  }
  int spawned = 0;
  int program = 0;
  check(LOADED(PMI2_Init)(&spawned, &size_, &rank_, &program),
        "reach the launcher that PMI_FD in the environment stands for");
}

std::string Library::job_id() const {
  Answer id;
  check(LOADED(PMI2_Job_GetId)(id.data(), id.capacity()), "get the job's name from the launcher");
  return id.text();
}

std::optional<std::string> Library::job_attribute(const char* name) const {
  Answer value(PMII_MAX_COMMAND_LEN);  // A cyclic job's mapping outgrows the limit for values.
  int found = 0;
  check(LOADED(PMI2_Info_GetJobAttr)(name, value.data(), value.capacity(), &found),
        format("get '{}' from the launcher", name));
  return found != 0 ? std::optional(value.text()) : std::nullopt;
}

void Library::put(const std::string& key, const std::string& value) const {
  check(LOADED(PMI2_KVS_Put)(key.c_str(), value.c_str()), "publish this rank's endpoint data");
}

void Library::fence() const { check(LOADED(PMI2_KVS_Fence)(), "exchange endpoint data with the other ranks"); }

std::optional<std::string> Library::get(const std::string& key) const {
  Answer value;
  int length = 0;
  // A missing key fails like anything else.
  const int status = LOADED(PMI2_KVS_Get)(nullptr, PMI2_ID_NULL, key.c_str(), value.data(), value.capacity(), &length);
  return status == PMI2_SUCCESS ? std::optional(value.text()) : std::nullopt;
}

void Library::put_on_node(const std::string& key, const std::string& value) const {
  check(LOADED(PMI2_Info_PutNodeAttr)(key.c_str(), value.c_str()), "publish data to this node's ranks");
}

std::string Library::wait_on_node(const std::string& key) const {
  Answer value;
  int found = 0;
  check(LOADED(PMI2_Info_GetNodeAttr)(key.c_str(), value.data(), value.capacity(), &found, 1),
        "hear from this node's other ranks");
  return value.text();
}

void Library::finalize() const { check(LOADED(PMI2_Finalize)(), "take leave of the launcher"); }

// Any first argument but 0 means the whole job, and Slurm's library exits with it.
void Library::abort(int status) const {
  // The latest handler runs first, so the application's own do not run.
  ::on_exit([](int code, void* /*unused*/) { ::_exit(code); }, nullptr);
  LOADED(PMI2_Abort)(status, "aborted");
}

#undef LOADED

}  // namespace halyard::pmi2
