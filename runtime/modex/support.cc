#include "runtime/modex/support.h"

#include <pthread.h>
#include <sys/utsname.h>

#include <cstdio>
#include <ctime>

#include "runtime/error.h"

namespace halyard {

std::string this_host_name() {
  utsname names{};
  if (::uname(&names) != 0) throw system_error("read this host's name");
  return names.nodename;
}

int abort_status(int code) {
  const int low_byte = code & 0xff;
  return low_byte != 0 ? low_byte : 1;
}

void flush_streams() {
  const auto flush_all = [](void*) -> void* {
    std::fflush(stdout);
    std::fflush(nullptr);
    return nullptr;
  };
  pthread_t flusher{};
  const timespec deadline{.tv_sec = std::time(nullptr) + 2, .tv_nsec = 0};
  if (::pthread_create(&flusher, nullptr, flush_all, nullptr) == 0) ::pthread_timedjoin_np(flusher, nullptr, &deadline);
}

}  // namespace halyard
