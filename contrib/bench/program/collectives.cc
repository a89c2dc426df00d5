#include "contrib/bench/program/buffer.h"
#include "contrib/bench/program/case.h"

namespace halyard::bench {
namespace {

class Barrier : public Workload {
 public:
  explicit Barrier(const World& /*world*/) {}

  void prepare(int /*seed*/) override { failures_ = 0; }
  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) failures_ += MPI_Barrier(MPI_COMM_WORLD) != MPI_SUCCESS;
  }
  bool correct(int /*seed*/) const override { return failures_ == 0; }

 private:
  long failures_ = 0;
};

/// Sums doubles that are small whole numbers, so that every order of summation gives the same result.
class Sum : public Workload {
 public:
  Sum(const World& world, int bytes)
      : world_{world}, count_{world.scaled(bytes / int{sizeof(double)})}, terms_(count_), sums_(count_) {}

  void prepare(int seed) override {
    for (int i = 0; i < count_; ++i) terms_[i] = seed + i + world_.rank;
  }
  bool correct(int seed) const override {
    const double ranks = world_.size;
    for (int i = 0; i < count_; ++i) {
      if (sums_[i] != ranks * (seed + i) + ranks * (ranks - 1) / 2) return false;
    }
    return true;
  }

 protected:
  World world_;
  int count_;
  std::vector<double> terms_;
  std::vector<double> sums_;
};

class Allreduce : public Sum {
 public:
  using Sum::Sum;

  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) {
      MPI_Allreduce(terms_.data(), sums_.data(), count_, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
  }
};

class Iallreduce : public Sum {
 public:
  using Sum::Sum;

  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) {
      MPI_Request request = MPI_REQUEST_NULL;
      MPI_Iallreduce(terms_.data(), sums_.data(), count_, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
      MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
  }
};

class Reduce : public Sum {
 public:
  using Sum::Sum;

  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) {
      MPI_Reduce(terms_.data(), sums_.data(), count_, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    }
  }
  bool correct(int seed) const override { return world_.rank != 0 || Sum::correct(seed); }
};

class Bcast : public Workload {
 public:
  Bcast(const World& world, int bytes) : rank_{world.rank}, bytes_{world.scaled(bytes)}, buffer_(bytes_) {}

  void prepare(int seed) override { buffer_.fill(seed, rank_); }
  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) MPI_Bcast(buffer_.data(), bytes_, MPI_BYTE, 0, MPI_COMM_WORLD);
  }
  bool correct(int seed) const override { return buffer_.holds(seed, 0); }

 private:
  int rank_;
  int bytes_;
  Buffer buffer_;
};

/// Every rank gets a block from every rank.
class Blocks : public Workload {
 public:
  enum Kind { allgather, alltoall };

  Blocks(const World& world, Kind kind, int bytes)
      : world_{world},
        kind_{kind},
        bytes_{world.scaled(bytes)},
        sent_{offset(kind == alltoall ? world.size : 1)},
        received_{offset(world.size)} {}

  void prepare(int seed) override { sent_.fill(seed, world_.rank); }
  void run(long iterations) override {
    const auto collective = kind_ == alltoall ? MPI_Alltoall : MPI_Allgather;
    for (long i = 0; i < iterations; ++i) {
      collective(sent_.data(), bytes_, MPI_BYTE, received_.data(), bytes_, MPI_BYTE, MPI_COMM_WORLD);
    }
  }
  bool correct(int seed) const override {
    const std::size_t source_offset = offset(kind_ == alltoall ? world_.rank : 0);
    for (int rank = 0; rank < world_.size; ++rank) {
      if (!received_.holds(offset(rank), bytes_, seed, rank, source_offset)) return false;
    }
    return true;
  }

 private:
  std::size_t offset(int block) const { return static_cast<std::size_t>(block) * bytes_; }

  World world_;
  Kind kind_;
  int bytes_;
  Buffer sent_;
  Buffer received_;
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

}  // namespace

Cases collective_cases() {
  return {
      timed<Barrier>("coll.barrier", kPair),
      timed<Allreduce>("coll.allreduce-8B", kPair, 8),
      timed<Allreduce>("coll.allreduce-12kB", kPair, 12'000),
      timed<Allreduce>("coll.allreduce-5MB", kPair, 5'000'000),
      timed<Iallreduce>("coll.iallreduce-24B", kPair, 24),
      timed<Bcast>("coll.bcast-400kB", kPair, 400'000),
      timed<Reduce>("coll.reduce-80kB", kPair, 80'000),
      timed<Blocks>("coll.alltoall-600B", kPair, Blocks::alltoall, 600),
      timed<Blocks>("coll.allgather-50kB", kPair, Blocks::allgather, 50'000),
      timed<Split>("comm.split", kPair),
      timed<Allreduce>("crowded.allreduce-8B", kCrowded, 8),
      timed<Blocks>("crowded.alltoall-600B", kCrowded, Blocks::alltoall, 600),
      whole_command<Barrier>("start.2-ranks", 2, 1),
      whole_command<Barrier>("start.24-ranks", 24, 1),
      whole_command<Allreduce>("start.64-ranks-200-allreduces", 64, 200, 8),
  };
}

}  // namespace halyard::bench
