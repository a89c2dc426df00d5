// Every request is a round trip to the one thread that serves a node, so all that a rank puts travels as one record,
// and nothing here asks once for each rank of the job.

#include "runtime/modex/pmi2_client.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/error.h"
#include "runtime/modex/pmi2_library.h"
#include "runtime/modex/pmi2_text.h"
#include "runtime/modex/support.h"
#include "runtime/representation.h"
#include "runtime/words.h"

namespace halyard {
namespace {

using pmi2::Library;
using pmi2::Record;

constexpr char letter_for(Representation representation) {
  return static_cast<char>('a' + (representation.is_big_endian ? 2 : 0) + static_cast<int>(representation.long_double));
}
constexpr std::string_view all_letters = "abcd";
constexpr char own_letter = letter_for(native_representation);

/// The job has a rank of this representation if this key has a value.
std::string presence_key(char letter) { return format("halyard.has.{}", letter); }

/// The rank that has joined a job and not yet left it. A child that it forks is not that rank.
struct Member {
  Modex* modex = nullptr;
  pid_t process = 0;
  int exit_status = 0;
} member;

/// Slurm would let the other ranks wait for this one for ever. It runs after all of the application's exit handlers,
/// which may still call MPI_Finalize.
[[gnu::destructor]] void end_deserted_job() {
  if (member.modex == nullptr || member.process != ::getpid()) return;
  member.modex->abort(member.exit_status, "it exited without calling MPI_Finalize");
}

class Pmi2Client final : public Modex {
 public:
  Pmi2Client() {
    job_.self = {.job = portable_hash(library_.job_id()), .rank = static_cast<std::uint32_t>(library_.rank())};
    job_.size = library_.size();
    job_.universe_size = parse_integer<int>(library_.job_attribute("universeSize").value_or("")).value_or(job_.size);
    job_.host_name = this_host_name();
    find_local_ranks();
    member = {this, ::getpid()};
    ::on_exit([](int status, void* /*unused*/) { member.exit_status = status; }, nullptr);
  }
  ~Pmi2Client() override { member = {}; }

  const JobInfo& job() const override { return job_; }

  void put(std::string_view key, Bytes value) override { own_[std::string(key)].assign(value.begin(), value.end()); }

  void exchange() override {
    ++round_;
    latest_.reset();
    int piece = 0;
    for (const std::string& text : pmi2::encode(own_, Library::value_limit)) {
      library_.put(record_key(job_.self.rank, piece++), text);
    }
    library_.fence();
    job_.is_mixed = std::any_of(all_letters.begin(), all_letters.end(), [&](char letter) {
      return letter != own_letter && library_.get(presence_key(letter)).has_value();
    });
  }

  std::optional<std::vector<std::byte>> get(ProcessName process, std::string_view key) override {
    if (process.job != job_.self.job) return std::nullopt;
    const Record& record = record_of(process.rank);
    const auto found = record.find(key);
    return found != record.end() ? std::optional(found->second) : std::nullopt;
  }

  void finish() override {
    member = {};
    library_.finalize();
  }

  void abort(int status, std::string_view message) override {
    member = {};
    flush_streams();
    // The others give the first the time to speak, and are killed meanwhile.
    if (!is_first_to_abort_on_node()) ::sleep(1);
    report_abort(job_, status, message);
    library_.abort(abort_status(status));
    ::_exit(abort_status(status));
  }

 private:
  std::string record_key(std::uint32_t rank, int piece) const {
    return format("halyard.{}.{}.{}", round_, rank, piece);
  }

  const Record& record_of(std::uint32_t rank) {
    if (!latest_ || latest_->first != rank) {
      std::optional<Record> record = pmi2::decode([&](int piece) { return library_.get(record_key(rank, piece)); });
      if (!record) throw Error("cannot get rank {}'s endpoint data from the launcher over PMI2", rank);
      latest_.emplace(rank, std::move(*record));
    }
    return latest_->second;
  }

  /// `srun --multi-prog` can put unlike programs on one node, and those cannot share memory.
  void find_local_ranks() {
    const std::optional<std::string> mapping = library_.job_attribute("PMI_process_mapping");
    if (!mapping) throw Error("the launcher does not say which ranks share a node");
    const std::vector<int> neighbours = pmi2::ranks_on_node_of(library_.rank(), job_.size, *mapping);
    const std::string letters = representations_of(neighbours);
    for (std::size_t index = 0; index < neighbours.size(); ++index) {
      if (letters[index] == own_letter) job_.local_ranks.push_back(neighbours[index]);
    }
    if (job_.local_ranks.front() == library_.rank()) library_.put(presence_key(own_letter), "yes");
  }

  /// A letter for each. The first of them collects the letters for all.
  std::string representations_of(const std::vector<int>& neighbours) const {
    const auto letter_key = [](int rank) { return format("halyard.letter.{}", rank); };
    const auto table_key = [](std::size_t first) { return format("halyard.letters.{}", first); };
    const bool collects = neighbours.front() == library_.rank();
    library_.put_on_node(letter_key(library_.rank()), {own_letter});

    std::string letters;
    for (std::size_t first = 0; first < neighbours.size(); first += Library::value_limit) {
      if (collects) {
        const std::size_t end = std::min(first + Library::value_limit, neighbours.size());
        std::string part;
        for (std::size_t index = first; index < end; ++index)
          part += library_.wait_on_node(letter_key(neighbours[index]));
        library_.put_on_node(table_key(first), part);
      }
      letters += library_.wait_on_node(table_key(first));
    }
    if (letters.size() != neighbours.size()) throw Error("the launcher's data on this node's ranks is damaged");
    return letters;
  }

  bool is_first_to_abort_on_node() const {
    try {
      library_.put_on_node("halyard.abort", std::to_string(library_.rank()));
      return library_.wait_on_node("halyard.abort") == std::to_string(library_.rank());
    } catch (const Error&) {
      return true;
    }
  }

  Library library_;
  JobInfo job_;
  Record own_;
  int round_ = 0;
  /// The transports ask about one peer one after another.
  std::optional<std::pair<std::uint32_t, Record>> latest_;
};

}  // namespace

std::unique_ptr<Modex> connect_to_pmi2() { return std::make_unique<Pmi2Client>(); }

}  // namespace halyard
