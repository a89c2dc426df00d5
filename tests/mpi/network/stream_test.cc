// A stream round the ring of ranks, in which every byte and the order of all messages are checked, while something
// goes wrong below it.

#include <atomic>
#include <chrono>
#include <random>
#include <thread>

#include "tests/mpi/network/bit_flips.h"
#include "tests/mpi/p2p/support.h"

namespace halyard::test {
namespace {

/// Messages of every protocol, under one tag so that only their order tells them apart. Some are strided.
class Round {
 public:
  explicit Round(int number) : number_(number) {}

  void run() {
    std::vector<MPI_Request> requests;
    const std::vector<Plan> incoming = plans_of(left());
    std::vector<Message> received;
    std::vector<Message> sent;
    for (const Plan& plan : incoming) {
      received.emplace_back(plan.size * plan.stride);
      with_type(plan, [&](int count, MPI_Datatype type) {
        MPI_Irecv(received.back().data(), count, type, left(), 0, MPI_COMM_WORLD, &requests.emplace_back());
      });
    }
    for (const Plan& plan : plans_of(rank_in())) {
      sent.push_back(contents(plan));
      with_type(plan, [&](int count, MPI_Datatype type) {
        MPI_Isend(sent.back().data(), count, type, right(), 0, MPI_COMM_WORLD, &requests.emplace_back());
      });
    }
    // Each is looked at as soon as it is complete, and a sent buffer is spoilt as soon as it is free.
    for (std::size_t left_over = requests.size(); left_over != 0; --left_over) {
      int index = 0;
      MPI_Waitany(static_cast<int>(requests.size()), requests.data(), &index, MPI_STATUS_IGNORE);
      if (index >= messages) {
        std::ranges::fill(sent[index - messages], 0xee);
      } else {
        ASSERT_TRUE(received[index] == contents(incoming[index]))
            << "wrong data in round " << number_ << ", message " << index;
      }
    }
  }

 private:
  static constexpr int messages = 24;

  struct Plan {
    std::uint32_t seed;
    std::size_t size;
    std::size_t stride;
  };

  std::vector<Plan> plans_of(int sender) const {
    static const int largest = setting("HALYARD_TEST_SIZE", 3'000'000);
    std::mt19937 random(setting("HALYARD_TEST_SEED", 1) * 1'000'003 + number_ * 101 + sender);
    std::vector<Plan> plans(messages);
    for (Plan& plan : plans) {
      const std::array<int, 6> limits = {40, 40, 3000, 70'000, largest / 8, largest};
      plan = {static_cast<std::uint32_t>(random()), random() % std::min(limits[random() % limits.size()], largest), 1};
      if (plan.size < 400'000 && random() % 4 == 0) plan.stride = 2;
    }
    return plans;
  }

  /// Cheap, so that most of the time goes on the transfers.
  static Message contents(const Plan& plan) {
    static const Message noise = pattern(7, setting("HALYARD_TEST_SIZE", 3'000'000) + 65536);
    const auto start = noise.begin() + plan.seed % 65536;
    if (plan.stride == 1) return {start, start + static_cast<std::ptrdiff_t>(plan.size)};
    Message bytes(plan.size * plan.stride);
    for (std::size_t i = 0; i < plan.size; ++i) bytes[i * plan.stride] = start[static_cast<std::ptrdiff_t>(i)];
    return bytes;
  }

  static void with_type(const Plan& plan, const auto& use) {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_create_resized(MPI_BYTE, 0, static_cast<MPI_Aint>(plan.stride), &type);
    MPI_Type_commit(&type);
    use(static_cast<int>(plan.size), type);
    MPI_Type_free(&type);
  }

  int number_;
};

/// Rank 0 runs the shell command in HALYARD_TEST_FAULT at a seeded moment. HALYARD_TEST_ROUNDS more rounds follow it.
TEST(Stream, SurvivesAFault) {
  Round(0).run();
  Round(1).run();
  std::atomic<bool> has_struck = false;
  std::jthread fault;
  if (rank_in() == 0) {
    fault = std::jthread([&] {
      std::this_thread::sleep_for(std::chrono::microseconds(std::mt19937(setting("HALYARD_TEST_SEED", 1))() % 50'000));
      const char* const command = std::getenv("HALYARD_TEST_FAULT");
      EXPECT_EQ(std::system(command != nullptr ? command : "true"), 0);
      has_struck = true;
    });
  }
  for (int number = 2, rounds_left = setting("HALYARD_TEST_ROUNDS", 5); rounds_left > 0; ++number) {
    Round(number).run();
    if (has_struck) --rounds_left;
    MPI_Bcast(&rounds_left, 1, MPI_INT, 0, MPI_COMM_WORLD);
  }
}

/// HALYARD_TEST_GAP is the mean number of bytes between flipped bits.
TEST(Stream, SurvivesBitFlips) {
  Round(0).run();
  MPI_Barrier(MPI_COMM_WORLD);
  flip_bits(setting("HALYARD_TEST_GAP", 1'000'000));
  for (int number = 1, fewest_flips = 0; fewest_flips < 200; ++number) {
    Round(number).run();
    const int flips = bits_flipped();
    MPI_Allreduce(&flips, &fewest_flips, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  }
  flip_bits(0);
}

}  // namespace
}  // namespace halyard::test
