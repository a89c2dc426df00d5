#include "runtime/modex/singleton.h"

#include <unistd.h>

#include <cstdio>
#include <map>

#include "runtime/modex/support.h"

namespace halyard {
namespace {

class Singleton final : public Modex {
 public:
  const JobInfo& job() const override { return job_; }
  void put(std::string_view key, Bytes value) override { values_[std::string(key)].assign(value.begin(), value.end()); }
  void exchange() override {}
  void finish() override {}

  std::optional<std::vector<std::byte>> get(ProcessName process, std::string_view key) override {
    const auto found = values_.find(key);
    if (process != job_.self || found == values_.end()) return std::nullopt;
    return found->second;
  }

  void abort(int status, std::string_view message) override {
    flush_streams();
    if (!message.empty()) ::dprintf(STDERR_FILENO, "%s\n", std::string(message).c_str());
    ::_exit(abort_status(status));
  }

 private:
  JobInfo job_{
      .self = {.job = static_cast<std::uint32_t>(::getpid())}, .local_ranks = {0}, .host_name = this_host_name()};
  std::map<std::string, std::vector<std::byte>, std::less<>> values_;
};

}  // namespace

std::unique_ptr<Modex> make_singleton() { return std::make_unique<Singleton>(); }

}  // namespace halyard
