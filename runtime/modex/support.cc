#include "runtime/modex/support.h"

#include <pthread.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "runtime/words.h"

namespace halyard {

std::string this_host_name() {
  utsname names{};
  if (::uname(&names) != 0) throw system_error("read this host's name");
  return names.nodename;
}

std::uint32_t portable_hash(std::string_view text) {
  std::uint32_t hash = 2166136261U;  // FNV-1a
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 16777619U;
  return hash;
}

int number_in_environment(const char* variable) {
  const char* const text = std::getenv(variable);
  return parse_integer<int>(text != nullptr ? text : "").value_or(0);
}

void refuse_job(const char* rank_variable, Error reason) {
  if (number_in_environment(rank_variable) == 0) throw std::move(reason);
  ::sleep(1);
  ::_exit(EXIT_FAILURE);
}

void report_abort(const JobInfo& job, int code, std::string_view message) {
  ::dprintf(STDERR_FILENO, "halyard: rank %u on %s aborted the job with status %d\n  %s\n", job.self.rank,
            job.host_name.c_str(), abort_status(code), std::string(message).c_str());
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
