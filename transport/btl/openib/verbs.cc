#include "transport/btl/openib/verbs.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "runtime/bytes.h"

namespace halyard::btl::openib {
namespace {

void* load_library() {
  void* const library = dlopen("libibverbs.so.1", RTLD_NOW);
  if (library == nullptr) throw Error("cannot load libibverbs: {}", dlerror()).note("install rdma-core");
  return library;
}

}  // namespace

Verbs::Verbs() : library_(load_library()) {}

void* Verbs::find(const char* name) const {
  void* const function = dlsym(library_, name);
  if (function == nullptr) throw Error("libibverbs has no {}", name).note("rdma-core 35 or later is needed");
  return function;
}

const Verbs& verbs() {
  static const Verbs loaded;
  return loaded;
}

Error verbs_error(std::string_view action) {
  // The kernel answers EPERM to a limit of 0.
  const bool may_be_the_limit = errno == ENOMEM || errno == EPERM;
  Error error = system_error(action);
  if (!may_be_the_limit || lockable_bytes() == SIZE_MAX) return error;
  return std::move(error).note("ulimit -l allows {} KiB of locked memory; raise it, best to unlimited",
                               lockable_bytes() / KiB);
}

void check(int result, std::string_view action) {
  if (result == 0) return;
  if (result > 0) errno = result;
  throw verbs_error(action);
}

std::size_t lockable_bytes() {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  return limit.rlim_cur == RLIM_INFINITY ? SIZE_MAX : limit.rlim_cur;
}

void make_nonblocking(int descriptor) { fcntl(descriptor, F_SETFL, fcntl(descriptor, F_GETFL) | O_NONBLOCK); }

}  // namespace halyard::btl::openib
