#include "contrib/bench/program/case.h"
#include "contrib/bench/program/collective_calls.h"

namespace halyard::bench {
namespace {

enum class Form { blocking, nonblocking };

/// Calls one collective over and over. Its doubles are small whole numbers, so that every order of summation gives the
/// same result.
class Repeated : public Workload {
 public:
  Repeated(const World& world, const char* name, Form form, int bytes)
      : world_{world}, collective_{collective_named(name)}, form_{form}, count_{world.scaled(bytes / kDouble)} {
    operands_ = {.rank = world.rank,
                 .sent = side(has(kSendsEach), [&](int to) { return count_between(world.rank, to); }),
                 .received = side(has(kKeepsEach), [&](int from) { return count_between(from, world.rank); }),
                 .types = std::vector<MPI_Datatype>(world.size, MPI_DOUBLE)};
  }

  void prepare(int seed) override {
    failures_ = 0;
    Side& sent = operands_.sent;
    for (int to = 0; to < std::ssize(sent.counts); ++to) {
      for (int i = 0; i < sent.counts[to]; ++i)
        sent.values[sent.displacements[to] + i] = term(seed, world_.rank, to, i);
    }
  }

  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) {
      MPI_Request request = MPI_REQUEST_NULL;
      failures_ += collective_.call(operands_, form_ == Form::blocking ? nullptr : &request) != MPI_SUCCESS;
      if (form_ == Form::nonblocking) MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
  }

  bool correct(int seed) const override {
    const int senders = sender_count();
    if (!has(kKeepsEach)) return failures_ == 0 && (senders == 0 || holds_sum(seed, 0, 0, senders));
    for (int from = 0; from < senders; ++from) {
      if (!holds_sum(seed, from, from, from + 1)) return false;
    }
    return failures_ == 0;
  }

 private:
  static constexpr int kDouble = sizeof(double);

  static double term(int seed, int from, int to, int index) { return seed + 7 * from + 1000 * to + index; }

  bool has(Blocks kind) const { return (collective_.blocks & kind) != 0; }

  /// Varying blocks are up to half as long again.
  int count_between(int from, int to) const {
    const int variety = (has(kKeepsEach) ? from : 0) + (has(kSendsEach) ? to : 0);
    return has(kVarying) ? count_ + count_ * (variety % 3) / 4 : count_;
  }

  Side side(bool has_each, const std::function<int(int rank)>& count_for) const {
    Side side;
    int total = 0;
    for (int rank = 0; rank < (has_each ? world_.size : 1); ++rank) {
      side.counts.push_back(side.count = count_for(rank));
      side.displacements.push_back(total);
      side.byte_displacements.push_back(total * kDouble);
      total += side.count;
    }
    side.values.resize(total);
    return side;
  }

  /// The ranks whose data reaches this one's receive buffer are the first so many.
  int sender_count() const {
    switch (collective_.flow) {
      case Flow::none:
        return 0;
      case Flow::from_root:
        return world_.rank != 0 || has(kSendsEach) ? 1 : 0;
      case Flow::to_root:
        return world_.rank == 0 ? world_.size : 0;
      case Flow::from_lower:
        return world_.rank;
      case Flow::from_lower_and_self:
        return world_.rank + 1;
      default:
        return world_.size;
    }
  }

  bool holds_sum(int seed, int block, int first_sender, int end) const {
    const Side& received = operands_.received;
    for (int i = 0; i < received.counts[block]; ++i) {
      double sum = 0;
      for (int from = first_sender; from < end; ++from) sum += term(seed, from, has(kSendsEach) ? world_.rank : 0, i);
      if (received.values[received.displacements[block] + i] != sum) return false;
    }
    return true;
  }

  World world_;
  const Collective& collective_;
  Form form_;
  int count_;
  Operands operands_;
  long failures_ = 0;
};

/// Makes and frees a communicator with the ranks reversed.
class Split : public Workload {
 public:
  explicit Split(const World& world) : reversed_rank_{world.size - 1 - world.rank} {}

  void prepare(int /*seed*/) override { new_rank_ = -1; }
  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) {
      MPI_Comm reversed = MPI_COMM_NULL;
      MPI_Comm_split(MPI_COMM_WORLD, 0, reversed_rank_, &reversed);
      MPI_Comm_rank(reversed, &new_rank_);
      MPI_Comm_free(&reversed);
    }
  }
  bool correct(int /*seed*/) const override { return new_rank_ == reversed_rank_; }

 private:
  int reversed_rank_;
  int new_rank_ = -1;
};

/// Bytes in one rank's block. The small ones are the same for all collectives.
constexpr int kSmallBlocking = 8;
constexpr int kSmallNonblocking = 24;
constexpr struct {
  const char* name;
  int pair;
  int crowded;
} kLarge[] = {
    {"bcast", 400'000, 400'000},         {"gather", 150'000, 30'000},
    {"gatherv", 900'000, 100'000},       {"scatter", 600'000, 90'000},
    {"scatterv", 70'000, 20'000},        {"allgather", 50'000, 50'000},
    {"allgatherv", 300'000, 15'000},     {"alltoall", 200'000, 20'000},
    {"alltoallv", 40'000, 10'000},       {"alltoallw", 700'000, 40'000},
    {"reduce", 80'000, 200'000},         {"allreduce", 5'000'000, 500'000},
    {"reduce_scatter", 100'000, 30'000}, {"reduce_scatter_block", 500'000, 10'000},
    {"scan", 250'000, 60'000},           {"exscan", 60'000, 150'000},
};

std::string size_suffix(int bytes) {
  if (bytes == 0) return "";
  if (bytes < 1000) return "-" + std::to_string(bytes) + "B";
  return "-" + (bytes < 1'000'000 ? std::to_string(bytes / 1000) + "kB" : std::to_string(bytes / 1'000'000) + "MB");
}

Case collective_case(const std::string& family, Job job, const char* name, Form form, int bytes) {
  const std::string title = family + (form == Form::blocking ? "." : ".i") + name + size_suffix(bytes);
  Case one = timed<Repeated>(title.c_str(), job, name, form, bytes);
  one.is_collective = job.hosts == 1;
  return one;
}

void add_every_collective(Cases& cases, const std::string& family, Job job) {
  for (const Form form : {Form::blocking, Form::nonblocking}) {
    cases.push_back(collective_case(family, job, "barrier", form, 0));
    for (const auto& large : kLarge) {
      const int small = form == Form::blocking ? kSmallBlocking : kSmallNonblocking;
      for (const int bytes : {small, job.ranks == 2 ? large.pair : large.crowded}) {
        cases.push_back(collective_case(family, job, large.name, form, bytes));
      }
    }
  }
  cases.push_back(collective_case(family, job, "allreduce", Form::blocking, 12'000));
  cases.push_back(collective_case(family, job, "alltoall", Form::blocking, 600));
}

}  // namespace

Cases collective_cases() {
  Cases cases = {
      timed<Split>("comm.split", kPair),
      whole_command<Repeated>("start.2-ranks", 2, 1, "barrier", Form::blocking, 0),
      whole_command<Repeated>("start.24-ranks", 24, 1, "barrier", Form::blocking, 0),
      whole_command<Repeated>("start.64-ranks-200-allreduces", 64, 200, "allreduce", Form::blocking, 8),
  };
  add_every_collective(cases, "coll", kPair);
  add_every_collective(cases, "crowded", kCrowded);
  for (const char* name : {"allreduce", "bcast"}) {
    for (const int bytes : {8, 12'000, 400'000}) {
      cases.push_back(collective_case("cluster", kCluster, name, Form::blocking, bytes));
    }
  }
  return cases;
}

}  // namespace halyard::bench
