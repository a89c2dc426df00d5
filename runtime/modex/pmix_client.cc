#include "runtime/modex/pmix_client.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "runtime/error.h"
#include "runtime/modex/pmix_support.h"
#include "runtime/modex/support.h"

namespace halyard {
namespace {

void release_value(pmix_value_t* value) {
  PMIx_Value_destruct(value);
  std::free(value);
}
using Value = Owned<pmix_value_t, release_value>;

std::vector<int> parse_ranks(std::string_view list) {
  std::vector<int> ranks;
  const char* const end = list.data() + list.size();
  for (const char* next = list.data(); next < end; ++next) {
    const auto [stop, problem] = std::from_chars(next, end, ranks.emplace_back());
    if (problem != std::errc{}) throw Error("the launcher's list of this host's ranks is malformed: '{}'", list);
    next = stop;
  }
  std::sort(ranks.begin(), ranks.end());
  return ranks;
}

/// PMIx's thread inherits a mask that blocks everything, so that the application's signals go to its own threads.
pmix_status_t start_pmix(pmix_proc_t& self) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  const pmix_status_t status = PMIx_Init(&self, nullptr, 0);
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return status;
}

class PmixClient final : public Modex {
 public:
  PmixClient() {
    pmix_proc_t self{};
    pmix::check(start_pmix(self), "reach the launcher that PMIX_NAMESPACE in the environment stands for");
    namespace_ = self.nspace;
    job_.self = {.job = portable_hash(namespace_), .rank = self.rank};
    describe_job();
    if (has_own_launcher()) count_run();
  }

  const JobInfo& job() const override { return job_; }

  void put(std::string_view key, Bytes value) override {
    pmix_value_t blob{};
    blob.type = PMIX_BYTE_OBJECT;
    blob.data.bo = {.bytes = const_cast<char*>(reinterpret_cast<const char*>(value.data())), .size = value.size()};
    put_value(PMIX_GLOBAL, key_of_run(key), blob);
  }

  void exchange() override {
    ++exchanges_;
    pmix::Attributes directives;
    if (spans_hosts()) put(marker(), bytes_of(true));
    if (!fetches_on_demand()) directives.add_flag(PMIX_COLLECT_DATA);
    pmix::check(PMIx_Commit(), "send this rank's endpoint data to the launcher");
    const auto fence = [&] { return PMIx_Fence(nullptr, 0, directives.data(), directives.size()); };
    pmix_status_t status = fence();
    // A server also counts a rank out of the fence when it disconnects from its previous program.
    while (status == PMIX_ERR_PARTIAL_SUCCESS && run_ > 0) status = fence();
    // A fence breaks because another rank has died. The launcher is about to name that one and end this one, which
    // must not get in first with a report of its own.
    if (status != PMIX_SUCCESS) ::sleep(1);
    pmix::check(status, "exchange endpoint data with the other ranks");
  }

  std::optional<std::vector<std::byte>> get(ProcessName process, std::string_view key) override {
    if (process.job != job_.self.job) return std::nullopt;
    // A server that is asked for a missing key waits for it to turn up. So only a key that every rank has is waited
    // for, and it brings all of that rank's others to this host. Open MPI 5's servers need that even
    // after a fence that collects.
    if (spans_hosts() && exchanges_ > 0) look_up(process.rank, key_of_run(marker()).c_str(), nullptr);
    const Value value = look_up(process.rank, key_of_run(key).c_str(), PMIX_IMMEDIATE);
    if (!value || value->type != PMIX_BYTE_OBJECT) return std::nullopt;
    const auto* bytes = reinterpret_cast<const std::byte*>(value->data.bo.bytes);
    return std::vector(bytes, bytes + value->data.bo.size);
  }

  void warn(std::string_view topic, std::string_view message) override {
    pmix::Attributes warning;
    warning.add_text(pmix::warning_topic_key, std::string(topic));
    warning.add_text(pmix::warning_key, std::string(message));
    if (!has_own_launcher() || PMIx_Publish(warning.data(), warning.size()) != PMIX_SUCCESS)
      Modex::warn(topic, message);
  }

  void finish() override { pmix::check(PMIx_Finalize(nullptr, 0), "take leave of the launcher"); }

  void abort(int status, std::string_view message) override {
    flush_streams();
    // Other launchers drop the message, and may kill this process before the call returns.
    if (!has_own_launcher()) report_abort(job_, status, message);
    const bool heard = PMIx_Abort(abort_status(status), std::string(message).c_str(), nullptr, 0) == PMIX_SUCCESS;
    if (!heard && has_own_launcher()) report_abort(job_, status, message);
    ::_exit(abort_status(status));
  }

 private:
  bool has_own_launcher() const { return namespace_.starts_with(pmix::own_namespace_prefix); }

  /// Other launchers get all data collected in the fence, since their servers may go when their own ranks have.
  bool fetches_on_demand() const { return has_own_launcher() && spans_hosts(); }
  bool spans_hosts() const { return std::ssize(job_.local_ranks) < job_.size; }
  std::string marker() const { return format("halyard.exchange.{}", exchanges_); }

  /// A rank may be a script that runs several MPI programs in turn, and servers keep what they have fetched. So each
  /// run has keys of its own.
  std::string key_of_run(std::string_view key) const {
    return run_ == 0 ? std::string(key) : format("{}#{}", key, run_);
  }

  void count_run() {
    constexpr const char* key = "halyard.runs";
    const Value earlier = look_up(job_.self.rank, key, PMIX_IMMEDIATE);
    if (earlier && earlier->type == PMIX_UINT32) run_ = earlier->data.uint32;
    pmix_value_t runs{};
    runs.type = PMIX_UINT32;
    runs.data.uint32 = run_ + 1;
    put_value(PMIX_LOCAL, key, runs);
  }

  static void put_value(pmix_scope_t scope, const std::string& key, pmix_value_t& value) {
    pmix::check(PMIx_Put(scope, key.c_str(), &value), "publish this rank's endpoint data");
  }

  /// Null if there is no such value. `reach` says how far to look: PMIX_OPTIONAL, only in this process; PMIX_IMMEDIATE,
  /// on this host; null, wherever the rank is.
  Value look_up(pmix_rank_t rank, const char* key, const char* reach = PMIX_OPTIONAL) const {
    const pmix_proc_t owner = pmix::process(namespace_, rank);
    pmix::Attributes directives;
    if (reach != nullptr) directives.add_flag(reach);
    pmix_value_t* value = nullptr;
    const pmix_status_t status = PMIx_Get(&owner, key, directives.data(), directives.size(), &value);
    if (status != PMIX_ERR_NOT_FOUND) pmix::check(status, format("get '{}' from the launcher", key));
    return Value(value);
  }

  std::optional<int> number(pmix_rank_t rank, const char* key) const {
    const Value value = look_up(rank, key);
    if (value && value->type == PMIX_UINT32) return static_cast<int>(value->data.uint32);
    if (value && value->type == PMIX_INT) return value->data.integer;  // Slurm's type for PMIX_APPNUM
    return std::nullopt;
  }

  void describe_job() {
    const std::optional<int> size = number(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE);
    const Value neighbours = look_up(PMIX_RANK_WILDCARD, PMIX_LOCAL_PEERS);
    if (!size || !neighbours || neighbours->type != PMIX_STRING) {
      throw Error("the launcher of job {} does not say which ranks it has", namespace_);
    }
    job_.size = *size;
    job_.universe_size = number(PMIX_RANK_WILDCARD, PMIX_UNIV_SIZE).value_or(*size);
    job_.app_number = number(job_.self.rank, PMIX_APPNUM).value_or(0);
    job_.local_ranks = parse_ranks(neighbours->data.string);
    job_.host_name = this_host_name();
    // No other launcher says, and finding out would take a look at every rank.
    job_.is_mixed = has_own_launcher() && spans_hosts() && number_in_environment("HALYARD_HOSTS_ARE_ALIKE") == 0;
  }

  std::string namespace_;
  JobInfo job_;
  std::uint32_t run_ = 0;
  int exchanges_ = 0;
};

}  // namespace

std::unique_ptr<Modex> connect_to_pmix() { return std::make_unique<PmixClient>(); }

}  // namespace halyard
