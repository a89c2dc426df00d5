#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "transport/btl/sm/heap.h"
#include "transport/btl/sm/ring.h"

namespace halyard::btl::sm {
namespace {

using Fragment = std::pair<std::vector<std::byte>, std::vector<std::byte>>;

struct Expecting final : Sink {
  void on_fragment(PeerId /*from*/, Bytes header, Bytes payload) override {
    ASSERT_FALSE(fragments.empty());
    EXPECT_TRUE(Fragment({header.begin(), header.end()}, {payload.begin(), payload.end()}) == fragments.front());
    fragments.pop_front();
  }

  std::deque<Fragment> fragments;
};

TEST(Ring, CarriesFragmentsInOrderAndAlwaysFindsRoomOnceRead) {
  constexpr std::size_t ring_size = 8 * KiB;
  Segment segment = Segment::create(2, ring_size);
  const std::size_t size = RingCursor::memory_size(ring_size);
  const Offset offset = segment.reserve(size);
  RingWriter writer(segment.map(offset, size), ring_size, segment.member(1).sleep);
  RingReader reader(segment.map(offset, size), ring_size, segment.member(0).sleep);

  std::mt19937 random(1);
  const auto random_bytes = [&](std::size_t count) {
    std::vector<std::byte> bytes(count);
    for (std::byte& byte : bytes) byte = std::byte(random());
    return bytes;
  };
  Expecting sink;
  // Enough for the stamps to wrap.
  for (int sent = 0; sent < 70'000 && !HasFailure(); ++sent) {
    const std::size_t most = sent / 500 % 4 == 0 ? RingCursor::largest_payload(ring_size) : 60;
    Fragment fragment(random_bytes(1 + random() % max_header_size), random_bytes(random() % (most + 1)));
    const auto buffer = layout::Buffer::of(fragment.second.data(), fragment.second.size());
    while (!writer.try_write(fragment.first, {&buffer, 0, buffer.size})) {
      ASSERT_TRUE(reader.has_fragment()) << "the ring is empty, and has no room";
      reader.deliver(sink);
    }
    sink.fragments.push_back(std::move(fragment));
    while (sent / 700 % 2 == 0 && reader.has_fragment()) reader.deliver(sink);
  }
  while (reader.has_fragment()) reader.deliver(sink);
  EXPECT_TRUE(sink.fragments.empty());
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
