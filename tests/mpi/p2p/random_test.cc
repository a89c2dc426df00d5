// Seeded random traffic, in which every byte and the order of messages are checked against a model of MPI's matching.
// All ranks draw the same plan from HALYARD_TEST_SEED.

#include <algorithm>
#include <cmath>
#include <memory>
#include <random>

#include "tests/mpi/datatype/random_type.h"
#include "tests/mpi/p2p/support.h"

namespace halyard::test {
namespace {

using Random = std::mt19937_64;

constexpr unsigned char untouched = 0xa5;

int below(Random& random, int bound) { return static_cast<int>(random() % bound); }

int draw_size(Random& random) {
  static const std::vector<int> limits = {0,     40,    56,    1024,  2048,   4096,  8192,
                                          16384, 32768, 65520, 65536, 131072, 524288};
  const int largest = setting("HALYARD_TEST_LARGEST", 1 << 20);
  switch (below(random, 3)) {
    case 0:
      return below(random, 700);
    case 1:
      return std::clamp(limits[below(random, static_cast<int>(limits.size()))] + below(random, 5) - 2, 0, largest);
    default:
      return static_cast<int>(std::pow(largest, below(random, 1000) / 1000.0));
  }
}

enum class Memory { plain, allocated, typed };

struct Planned {
  int from;
  int to;
  int tag;
  int size;
  bool synchronous;
  Memory send_memory;
  Memory receive_memory;
  std::uint64_t seed;
};

/// One side's memory for a message, with a guard of untouched bytes wherever the message has none.
class Storage {
 public:
  Storage(const Planned& plan, Memory memory, const RandomType& type) : plan_(plan), count_(plan.size) {
    if (memory == Memory::typed) {
      count_ = plan.size / static_cast<int>(type.offsets().size());
      type_ = type.handle();
      placement_ = type.place(count_);
    } else {
      placement_ = {plan.size + std::size_t{128}, plan.seed % 64, {}};
    }
    if (memory == Memory::allocated) MPI_Alloc_mem(static_cast<MPI_Aint>(placement_.size), MPI_INFO_NULL, &allocated_);
    plain_.resize(allocated_ != nullptr ? 0 : placement_.size + 1);
    std::fill_n(bytes(), placement_.size, untouched);
  }
  Storage(const Storage&) = delete;
  ~Storage() {
    if (allocated_ != nullptr) MPI_Free_mem(allocated_);
  }

  void send(MPI_Request& request) {
    write(bytes());
    (plan_.synchronous ? MPI_Issend : MPI_Isend)(bytes() + placement_.origin, count_, type_, plan_.to, plan_.tag,
                                                 MPI_COMM_WORLD, &request);
  }
  void receive(int source, int tag, MPI_Request& request) {
    MPI_Irecv(bytes() + placement_.origin, count_, type_, source, tag, MPI_COMM_WORLD, &request);
  }
  void verify(const MPI_Status& status) {
    ASSERT_EQ(std::tuple(status.MPI_SOURCE, status.MPI_TAG, count_of(status)),
              std::tuple(plan_.from, plan_.tag, plan_.size));
    Message expected(placement_.size, untouched);
    write(expected.data());
    const auto wrong = std::mismatch(expected.begin(), expected.end(), bytes()).first - expected.begin();
    ASSERT_EQ(static_cast<std::size_t>(wrong), expected.size())
        << "in a message of " << plan_.size << " bytes from " << plan_.from;
  }

 private:
  unsigned char* bytes() { return allocated_ != nullptr ? allocated_ : plain_.data(); }
  void write(unsigned char* to) const {
    for (int i = 0; i < plan_.size; ++i) {
      to[placement_.stream.empty() ? placement_.origin + i : placement_.stream[i]] = pattern_byte(plan_.seed, i);
    }
  }

  const Planned& plan_;
  int count_;
  MPI_Datatype type_ = MPI_PACKED;
  RandomType::Placement placement_;
  Message plain_;
  unsigned char* allocated_ = nullptr;
};

class Round {
 public:
  Round(Random& random, Random& own)
      : own_(own), type_(random), one_sender_each_(below(random, 2) == 0), timing_(below(random, 3)) {
    const int shift = below(random, size_of());
    const int tags = 1 + below(random, 12);
    for (int left = (1 + below(random, 30)) * size_of(); left > 0; --left) {
      const int from = below(random, size_of());
      Planned plan{from,
                   one_sender_each_ ? (from + shift) % size_of() : below(random, size_of()),
                   below(random, tags),
                   draw_size(random),
                   below(random, 4) == 0,
                   Memory(below(random, 3)),
                   Memory(below(random, 3)),
                   random()};
      if (plan.send_memory == Memory::typed || plan.receive_memory == Memory::typed) {
        plan.size = std::min(plan.size, 200'000);
        plan.size -= plan.size % static_cast<int>(type_.offsets().size());
      }
      if (plan.from == rank_in()) unsent_.push_back(plan);
      if (plan.to == rank_in()) incoming_.push_back(plan);
    }
  }

  void run() {
    for (const Planned& plan : incoming_) unmatched_.push_back(&plan);
    // Receives first, messages first, or both at random.
    while (timing_ == 0 && !unmatched_.empty()) post_receive();
    while (timing_ == 1 && sends_.size() < unsent_.size()) post_send();
    MPI_Barrier(MPI_COMM_WORLD);
    while (!unmatched_.empty() || sends_.size() < unsent_.size()) {
      unmatched_.empty() || (sends_.size() < unsent_.size() && below(own_, 2) == 0) ? post_send() : post_receive();
      if (int found = 0; below(own_, 2) == 0)
        MPI_Iprobe(MPI_ANY_SOURCE, below(own_, 12), MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
    // Each is checked the moment that it is reported, when nothing more may still be landing.
    for (std::size_t left = receives_.size(); left > 0; --left) {
      int index = 0;
      MPI_Status status;
      MPI_Waitany(static_cast<int>(receives_.size()), receives_.data(), &index, &status);
      receive_storage_[index]->verify(status);
    }
    MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
  }

 private:
  void post_send() {
    const Planned& plan = unsent_[sends_.size()];
    send_storage_.emplace_back(std::make_unique<Storage>(plan, plan.send_memory, type_))->send(sends_.emplace_back());
  }

  /// Aims at any message, and expects the oldest that the pattern matches. With several senders, a wildcard source
  /// would leave that open.
  void post_receive() {
    const Planned& aim = *unmatched_[below(own_, static_cast<int>(unmatched_.size()))];
    const int source = one_sender_each_ && below(own_, 3) == 0 ? MPI_ANY_SOURCE : aim.from;
    const int tag = below(own_, 4) == 0 ? MPI_ANY_TAG : aim.tag;
    const auto oldest = std::find_if(unmatched_.begin(), unmatched_.end(), [&](const Planned* plan) {
      return plan->from == aim.from && (tag == MPI_ANY_TAG || plan->tag == tag);
    });
    auto storage = std::make_unique<Storage>(**oldest, (*oldest)->receive_memory, type_);
    receive_storage_.emplace_back(std::move(storage))->receive(source, tag, receives_.emplace_back());
    unmatched_.erase(oldest);
  }

  Random& own_;
  RandomType type_;
  bool one_sender_each_;
  int timing_;
  std::vector<Planned> unsent_;
  std::vector<Planned> incoming_;
  std::vector<const Planned*> unmatched_;
  std::vector<MPI_Request> sends_;
  std::vector<MPI_Request> receives_;
  std::vector<std::unique_ptr<Storage>> send_storage_;
  std::vector<std::unique_ptr<Storage>> receive_storage_;
};

TEST(Random, EveryByteArrivesInOrder) {
  const int seed = setting("HALYARD_TEST_SEED", 1);
  Random random(seed);
  Random own(seed * 1000 + rank_in());
  for (int round = 0; round < setting("HALYARD_TEST_ROUNDS", 48) / size_of(); ++round) {
    SCOPED_TRACE("seed " + std::to_string(seed) + ", round " + std::to_string(round));
    Round(random, own).run();
  }
}

TEST(Random, WildcardsKeepEachSendersOrder) {
  constexpr int messages = 150;
  const auto size_of_message = [](int from, int number) {
    Random random(setting("HALYARD_TEST_SEED", 1) * 1'000'000 + from * messages + number);
    return draw_size(random);
  };
  if (rank_in() != 0) {
    for (int number = 0; number < messages; ++number) {
      const int size = size_of_message(rank_in(), number);
      MPI_Send(pattern(number, size).data(), size, MPI_BYTE, 0, number, MPI_COMM_WORLD);
    }
    return;
  }
  std::vector<int> next(size_of());
  Message in(1 << 20);
  for (int left = messages * (size_of() - 1); left > 0; --left) {
    MPI_Status status;
    MPI_Recv(in.data(), static_cast<int>(in.size()), MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
    const int number = next[status.MPI_SOURCE]++;
    const Message expected = pattern(number, size_of_message(status.MPI_SOURCE, number));
    ASSERT_EQ(std::pair(status.MPI_TAG, count_of(status)), std::pair(number, static_cast<int>(expected.size())));
    ASSERT_TRUE(std::equal(expected.begin(), expected.end(), in.begin()));
  }
}

}  // namespace
}  // namespace halyard::test
