#include "contrib/bench/program/point_to_point.h"

#include <algorithm>
#include <cstring>

namespace halyard::bench {
namespace {

/// Each rank has `messages` messages for the next, and room for as many from the previous.
class Transfer : public Workload {
 public:
  Transfer(const World& world, int bytes, Memory memory = Memory::heap, int messages = 1)
      : world_{world},
        to_{world.next()},
        from_{world.previous()},
        bytes_{world.scaled(bytes)},
        sent_{offset(messages), memory},
        received_{offset(messages), memory} {}

  void prepare(int seed) override { sent_.fill(seed, world_.rank); }
  bool correct(int seed) const override { return received_.holds(seed, from_); }

 protected:
  std::size_t offset(int message) const { return static_cast<std::size_t>(message) * bytes_; }

  void send(int message = 0, int tag = 0) {
    MPI_Send(sent_.data() + offset(message), bytes_, MPI_BYTE, to_, tag, MPI_COMM_WORLD);
  }
  void start_send(int message, MPI_Request& request) {
    MPI_Isend(sent_.data() + offset(message), bytes_, MPI_BYTE, to_, 0, MPI_COMM_WORLD, &request);
  }
  void start_receive(int message, int tag, MPI_Request& request) {
    MPI_Irecv(received_.data() + offset(message), bytes_, MPI_BYTE, from_, tag, MPI_COMM_WORLD, &request);
  }

  World world_;
  int to_;
  int from_;
  int bytes_;
  Buffer sent_;
  Buffer received_;
};

/// Ping-pong of a buffer that is neither written nor read in between.
class Latency : public Transfer {
 public:
  using Transfer::Transfer;

  void run(long iterations) override { ping_pong(world_, iterations, sent_, received_, bytes_, MPI_BYTE); }
  int operations() const override { return 2; }
};

/// Every rank passes a message to the next.
class Ring : public Transfer {
 public:
  using Transfer::Transfer;

  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) {
      MPI_Sendrecv(sent_.data(), bytes_, MPI_BYTE, to_, 0, received_.data(), bytes_, MPI_BYTE, from_, 0, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);
    }
  }
};

/// As applications do, writes all of a message before sending it and reads each cache line after receiving it.
class FreshTransfer : public Transfer {
 public:
  using Transfer::Transfer;

  void prepare(int /*seed*/) override { difference_ = 0; }
  bool correct(int /*seed*/) const override {
    const unsigned char* const bytes = received_.data();
    return difference_ == 0 && std::count(bytes, bytes + bytes_, stamp(from_)) == bytes_;
  }

 protected:
  void next_round() { ++round_; }
  void write() { std::memset(sent_.data(), stamp(world_.rank), bytes_); }
  void read() {
    const unsigned char* const bytes = received_.data();
    const unsigned char expected = stamp(from_);
    unsigned char difference = 0;
    for (int i = 0; i < bytes_; i += 64) difference |= bytes[i] ^ expected;
    difference_ |= difference;
  }

 private:
  unsigned char stamp(int rank) const { return pattern(0, rank, 0) + round_; }

  unsigned char round_ = 0;
  unsigned char difference_ = 0;
};

class Fresh : public FreshTransfer {
 public:
  using FreshTransfer::FreshTransfer;

  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) {
      next_round();
      if (world_.rank == 0) write_and_send();
      MPI_Recv(received_.data(), bytes_, MPI_BYTE, from_, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      read();
      if (world_.rank == 1) write_and_send();
    }
  }
  int operations() const override { return 2; }

 private:
  void write_and_send() {
    write();
    send();
  }
};

/// Both ranks send at once, as in a halo exchange.
class Exchange : public FreshTransfer {
 public:
  using FreshTransfer::FreshTransfer;

  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) {
      MPI_Request requests[2];
      next_round();
      write();
      start_receive(0, 0, requests[0]);
      start_send(0, requests[1]);
      MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
      read();
    }
  }
};

/// Rank 0 sends batches of messages to rank 1, each message from and into a buffer of its own.
class Batches : public Transfer {
 public:
  Batches(const World& world, int bytes, int messages, Memory memory = Memory::heap)
      : Transfer{world, bytes, memory, messages}, requests_(messages) {}

  bool correct(int seed) const override { return world_.rank == 0 || Transfer::correct(seed); }
  int operations() const override { return messages(); }

 protected:
  int messages() const { return static_cast<int>(requests_.size()); }
  void wait_all() { MPI_Waitall(messages(), requests_.data(), MPI_STATUSES_IGNORE); }
  /// Holds rank 0 until rank 1 gets here.
  void handshake() const {
    if (world_.rank == 0) {
      MPI_Recv(nullptr, 0, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
      MPI_Send(nullptr, 0, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    }
  }

  std::vector<MPI_Request> requests_;
};

/// Windows of nonblocking sends and receives, each window acknowledged.
class Stream : public Batches {
 public:
  using Batches::Batches;

  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) {
      if (world_.rank == 0) {
        for (int message = 0; message < messages(); ++message) start_send(message, requests_[message]);
      } else {
        for (int message = 0; message < messages(); ++message) start_receive(message, 0, requests_[message]);
      }
      wait_all();
      handshake();
    }
  }
};

/// Receives are posted with distinct tags, and then matched last to first.
class Match : public Batches {
 public:
  using Batches::Batches;

  void run(long iterations) override {
    for (long i = 0; i < iterations; ++i) {
      if (world_.rank == 0) {
        handshake();
        for (int tag = messages() - 1; tag >= 0; --tag) send(tag, tag);
      } else {
        for (int tag = 0; tag < messages(); ++tag) start_receive(tag, tag, requests_[tag]);
        handshake();
        wait_all();
      }
    }
  }
};

}  // namespace

Cases point_to_point_cases() {
  constexpr int kWindow = 64;
  constexpr int kLargeWindow = 16;
  constexpr Memory kMapped = Memory::mpi_alloc_mem;
  return {
      timed<Latency>("latency.8B", kPair, 8),
      timed<Latency>("latency.200B", kPair, 200),
      timed<Latency>("latency.3kB", kPair, 3'000),
      timed<Latency>("latency.24kB", kPair, 24'000),
      timed<Latency>("latency.300kB", kPair, 300'000),
      timed<Latency>("latency.6MB", kPair, 6'000'000),
      timed<Fresh>("fresh.30kB", kPair, 30'000),
      timed<Fresh>("fresh.2MB", kPair, 2'000'000),
      timed<Stream>("rate.8B", kPair, 8, kWindow),
      timed<Stream>("stream.12kB", kPair, 12'000, kWindow),
      timed<Stream>("stream.900kB", kPair, 900'000, kLargeWindow),
      timed<Exchange>("exchange.5kB", kPair, 5'000),
      timed<Exchange>("exchange.700kB", kPair, 700'000),
      timed<Match>("match.3000-deep", kPair, 8, 3'000),
      timed<Latency>("mapped.latency-300kB", kPair, 300'000, kMapped),
      timed<Latency>("mapped.latency-6MB", kPair, 6'000'000, kMapped),
      timed<Fresh>("mapped.fresh-2MB", kPair, 2'000'000, kMapped),
      timed<Stream>("mapped.stream-900kB", kPair, 900'000, kLargeWindow, kMapped),
      timed<Latency>("threaded.latency-8B", kThreaded, 8),
      timed<Stream>("threaded.rate-8B", kThreaded, 8, kWindow),
      timed<Ring>("crowded.ring-3kB", kCrowded, 3'000),
      timed<Latency>("tcp.latency-8B", kTcp, 8),
      timed<Latency>("tcp.latency-24kB", kTcp, 24'000),
      timed<Latency>("tcp.latency-300kB", kTcp, 300'000),
      timed<Stream>("tcp.rate-8B", kTcp, 8, kWindow),
      timed<Stream>("tcp.stream-12kB", kTcp, 12'000, kWindow),
      timed<Stream>("tcp.stream-900kB", kTcp, 900'000, kLargeWindow),
      timed<Stream>("rails.one-900kB", kOneRail, 900'000, kLargeWindow),
      timed<Stream>("rails.two-900kB", kTwoRails, 900'000, kLargeWindow),
  };
}

}  // namespace halyard::bench
