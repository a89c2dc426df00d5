#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "transport/btl/sm/heap.h"
#include "transport/btl/sm/ring.h"

namespace halyard::btl::sm {
namespace {

using Fragment = std::pair<std::vector<std::byte>, std::vector<std::byte>>;

/// One direction between two processes, with both of its ends.
class Direction final : Sink {
 public:
  static constexpr std::size_t ring_size = 8 * KiB;

  Direction(Segment& segment, Baton& writers, Baton& readers)
      : Direction(segment, segment.reserve(RingCursor::memory_size(ring_size)), writers, readers) {}

  void write(Fragment fragment) {
    const auto buffer = layout::Buffer::of(fragment.second.data(), fragment.second.size());
    while (!writer_.try_write(fragment.first, {&buffer, 0, buffer.size})) {
      ASSERT_TRUE(read()) << "the ring is empty, and has no room";
    }
    unread_.push_back(std::move(fragment));
  }

  bool read() {
    Cell* const cell = reader_.next_fragment();
    EXPECT_EQ(cell == nullptr, unread_.empty());
    return cell != nullptr && reader_.deliver(*cell, *this);
  }

 private:
  Direction(Segment& segment, Offset offset, Baton& writers, Baton& readers)
      : writer_(segment.map(offset, RingCursor::memory_size(ring_size)), ring_size, segment.member(0).sleep, writers),
        reader_(segment.map(offset, RingCursor::memory_size(ring_size)), ring_size, segment.member(0).sleep, readers) {}

  bool on_fragment(PeerId /*from*/, Bytes header, Bytes payload) override {
    EXPECT_TRUE(Fragment({header.begin(), header.end()}, {payload.begin(), payload.end()}) == unread_.front());
    unread_.pop_front();
    return true;
  }

  RingWriter writer_;
  RingReader reader_;
  std::deque<Fragment> unread_;
};

class Rings : public testing::Test {
 protected:
  Fragment draw(std::size_t most) {
    Fragment fragment(1 + random_() % max_header_size, random_() % (most + 1));
    for (auto* const part : {&fragment.first, &fragment.second}) {
      for (std::byte& byte : *part) byte = std::byte(random_());
    }
    return fragment;
  }

  std::mt19937 random_{1};
  Segment segment_ = Segment::create(1, Direction::ring_size);
  Baton lower_{.own_author = Baton::lower_author, .peer_author = Baton::higher_author};
  Baton higher_{.own_author = Baton::higher_author, .peer_author = Baton::lower_author};
  Direction up_{segment_, lower_, higher_};
  Direction down_{segment_, higher_, lower_};
};

TEST_F(Rings, CarryFragmentsInOrderAndAlwaysFindRoomOnceRead) {
  for (int phase = 0; phase < 200 && !HasFailure(); ++phase) {
    const std::size_t most = phase % 4 == 0 ? RingCursor::largest_payload(Direction::ring_size) : 60;
    const auto share_of_reads = random_() % 90;
    for (int step = 0; step < 500; ++step) {
      Direction& direction = random_() % 2 == 0 ? up_ : down_;
      random_() % 100 < share_of_reads ? static_cast<void>(direction.read()) : direction.write(draw(most));
    }
  }
  while (up_.read() || down_.read()) {
  }
}

TEST_F(Rings, TheBatonRestsWhileMessagesCrossAndReturnsForADialogue) {
  for (int round = 0; round < 3; ++round) {
    for (Direction* const direction : {&up_, &down_}) direction->write(Fragment(16, 8));
    for (Direction* const direction : {&up_, &down_}) direction->read();
  }
  EXPECT_NE(lower_.resting, nullptr);
  for (int round = 0; round < 100; ++round) {
    for (Direction* const direction : {&up_, &down_}) {
      direction->write(Fragment(16, 8));
      direction->read();
    }
  }
  EXPECT_NE(lower_.held, nullptr);
}

TEST(Heap, AViewShowsWhateverBufferIsThereNow) {
  Segment segment = Segment::create(2, 4 * KiB);
  Heap owner(segment);
  Heap peer(segment);
  Offset first_place = 0;
  for (const std::size_t size : {5 * MiB, 100 * KiB, 7 * MiB, 8 * MiB}) {
    auto* const bytes = static_cast<std::byte*>(owner.allocate(size));
    ASSERT_NE(bytes, nullptr);
    bytes[size - 1] = std::byte(size / MiB + 1);
    const Offset place = owner.offset_of({bytes, size});
    EXPECT_EQ(peer.view(place, size)[size - 1], bytes[size - 1]);
    EXPECT_EQ(owner.offset_of({bytes + 10, size - 10}), place + 10);
    EXPECT_EQ(owner.offset_of({bytes + 10, size}), 0U);
    if (first_place == 0) first_place = place;
    EXPECT_EQ(place == first_place, size > MiB);
    EXPECT_TRUE(owner.deallocate(bytes));
    EXPECT_FALSE(owner.deallocate(bytes));
  }
  EXPECT_EQ(owner.allocate(std::size_t{1} << 60U), nullptr);
}

}  // namespace
}  // namespace halyard::btl::sm
