#include "transport/layout/layout.h"

#include <gtest/gtest.h>
#include <sys/mman.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "transport/layout/shape.h"
#include "transport/layout/simd.h"

namespace halyard::layout {
namespace {

using Offsets = std::vector<std::int64_t>;
using Memory = std::vector<std::byte>;

/// A piece, and the offset of each of its bytes. They are distinct, and lie from 0 to below `span`.
struct Model {
  Piece piece;
  Offsets bytes;
  std::int64_t span = 0;

  void add(const Model& body, std::int64_t offset, std::int64_t count, std::int64_t stride) {
    for (std::int64_t index = 0; index < count; ++index) {
      for (const std::int64_t byte : body.bytes) bytes.push_back(offset + index * stride + byte);
      span = std::max(span, offset + index * stride + body.span);
    }
  }
};

class Generator {
 public:
  explicit Generator(int seed) : random_(seed) {}

  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(random_() % (high - low + 1));
  }
  std::int64_t gap() { return between(0, 1) * between(0, 9); }

  Memory noise(std::size_t size) {
    Memory memory(size);
    for (auto& byte : memory) byte = static_cast<std::byte>(random_());
    return memory;
  }

  Model model(std::int64_t depth) {
    if (depth == 0) return run();
    std::vector<Model> bodies(between(0, 1) == 0 ? 1 : between(1, 4));
    for (Model& body : bodies) body = model(between(0, depth - 1));
    const std::int64_t many = depth == 1 || bodies[0].span < 100 ? 30 : 3;
    std::vector<Block> blocks(between(1, between(0, 1) == 0 ? many : 3));
    std::vector<std::size_t> order(blocks.size());
    std::iota(order.begin(), order.end(), 0);
    if (between(0, 2) == 0) std::shuffle(order.begin(), order.end(), random_);

    const std::int64_t longest = between(1, blocks.size() <= 2 ? many : 3);
    const bool is_regular = between(0, 2) == 0;
    std::int64_t next = gap();
    for (const std::size_t index : order) {
      const Model& body = bodies[index % bodies.size()];
      const std::int64_t count = is_regular ? longest : between(1, longest);
      const std::int64_t stride = body.span + (is_regular ? 0 : gap());
      const bool backwards = !is_regular && between(0, 5) == 0;
      blocks[index] = {&body.piece, count, backwards ? -stride : stride, next + (backwards ? (count - 1) * stride : 0)};
      next += count * stride + (is_regular ? 3 : gap());
    }
    Model joined{join(blocks), {}};
    for (std::size_t index = 0; index < blocks.size(); ++index) {
      joined.add(bodies[index % bodies.size()], blocks[index].offset, blocks[index].count, blocks[index].stride);
    }
    return joined;
  }

 private:
  Model run() {
    const std::int64_t size = between(0, 1) == 0 ? 1 << between(0, 4) : between(1, between(0, 3) == 0 ? 140 : 30);
    Model model{{0, size}, Offsets(size), size};
    std::iota(model.bytes.begin(), model.bytes.end(), 0);
    return model;
  }

  std::mt19937_64 random_;
};

Buffer buffer_of(const Layout& layout, const Piece& element, std::int64_t count, std::byte* memory) {
  return {memory + element.offset, static_cast<std::size_t>(count * element.size), &layout,
          count <= layout.contiguous_count() ? Buffer::Kind::contiguous : Buffer::Kind::scattered};
}

void check_fragments(int seed) {
  Generator random(seed);
  const Model element = random.model(random.between(0, 4));
  const std::int64_t extent = element.span + random.gap();
  const std::int64_t count = random.between(1, std::max<std::int64_t>(2, 8000 / extent));
  Model all;
  all.add(element, 0, count, extent);
  const Layout layout(element.piece, extent, Signature(Basic::byte).times(element.piece.size));
  ASSERT_EQ(element.piece.size, std::ssize(element.bytes));
  const auto breaks = [](std::int64_t byte, std::int64_t next) { return next != byte + 1; };
  ASSERT_EQ(count <= layout.contiguous_count(),
            std::adjacent_find(all.bytes.begin(), all.bytes.end(), breaks) == all.bytes.end());

  Memory source = random.noise(all.span);
  Memory target = random.noise(all.span);
  Memory copied = target;
  Memory expected = target;
  const Buffer from = buffer_of(layout, element.piece, count, source.data());
  const Buffer to = buffer_of(layout, element.piece, count, target.data());
  const std::int64_t longest = std::int64_t{16} << random.between(0, 11);
  // Backwards, so that writing past a fragment's end spoils what is already there.
  for (std::int64_t end = std::ssize(all.bytes); end > 0;) {
    const std::int64_t size = random.between(0, std::min(end, longest));
    end -= size;
    Memory fragment(size + 64, std::byte{0x5a});
    Memory expected_fragment = fragment;
    for (std::int64_t index = 0; index < size; ++index) {
      expected_fragment[index] = expected[all.bytes[end + index]] = source[all.bytes[end + index]];
    }
    pack(from, end, MutableBytes(fragment).first(size));
    ASSERT_TRUE(fragment == expected_fragment) << size << " bytes at " << end;
    unpack(Bytes(fragment).first(size), to, end);
  }
  ASSERT_TRUE(target == expected);
  copy(from, buffer_of(layout, element.piece, count, copied.data()), from.size);
  ASSERT_TRUE(copied == expected);
}

TEST(Layout, CopiesAnyFragmentOfRandomPieces) {
  for (const Simd simd : {Simd::baseline, Simd::avx512}) {
    limit_simd(simd);
    for (int seed = 0; seed < 2000; ++seed) ASSERT_NO_FATAL_FAILURE(check_fragments(seed)) << "seed " << seed;
  }
}

Piece at_offsets(const Piece& body, const Offsets& offsets) {
  std::vector<Block> blocks;
  for (const std::int64_t offset : offsets) blocks.push_back({&body, 1, 0, offset});
  return join(blocks);
}

TEST(Layout, TouchesNoPageBeyondItsBytes) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* pages = static_cast<std::byte*>(mmap(nullptr, 4 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages, page, PROT_READ | PROT_WRITE), 0);
  ASSERT_EQ(mprotect(pages + 2 * page, page, PROT_READ | PROT_WRITE), 0);
  const Piece record = at_offsets({0, 3}, {0, 5, 13});
  const Layout layout(record, 16, {});
  const Buffer buffer = buffer_of(layout, record, 10, pages + page - 160);
  const MutableBytes stream(pages + 3 * page - 90, 90);
  stream.back() = std::byte{7};
  unpack(stream, buffer, 0);
  stream.back() = std::byte{0};
  pack(buffer, 0, stream);
  EXPECT_EQ(stream.back(), std::byte{7});
  munmap(pages, 4 * page);
}

TEST(Layout, SeeksInAHugeVectorWithoutWalkingIt) {
  constexpr std::int64_t huge = 1'000'000'000;
  const Piece element = repeat(repeat(repeat({0, 1}, 2, 2), huge, 0), huge, 0);
  const Layout layout(element, 0, {});
  std::byte memory[] = {std::byte{1}, std::byte{2}, std::byte{3}};
  Memory fragment(3);
  pack(buffer_of(layout, element, 1, memory), 2 * huge * huge - 3, fragment);
  EXPECT_EQ(fragment, (Memory{memory[2], memory[0], memory[2]}));
}

TEST(Piece, OfRegularOffsetsBecomesStrides) {
  Offsets grid;
  for (std::int64_t row = 0; row < 50; ++row) {
    for (std::int64_t column = 0; column < 20; ++column) grid.push_back(1000 * row + 16 * column);
  }
  // Only a strided loop can go on past its count.
  const Piece piece = at_offsets({0, 1}, grid);
  Memory memory(52'000);
  memory[51'000 + 16 * 19] = std::byte{9};
  std::byte found{};
  piece.shape->copy(Direction::pack, memory.data(), 51 * 20 + 19, &found, 1);
  EXPECT_EQ(found, std::byte{9});
}

TEST(Signature, KeepsTheOrderOfBasicTypes) {
  const Signature integer(Basic::int32);
  const Signature record = Signature::join({integer, integer.times(2), {}, Signature(Basic::complex_float64)});
  const Signature all = Signature::join({record.times(2), Signature(Basic::character)});
  using Terms = std::vector<std::pair<Basic, std::int64_t>>;
  Terms terms;
  all.for_each_run(all.bytes(), [&](Basic basic, std::int64_t count) { terms.emplace_back(basic, count); });
  EXPECT_EQ(terms, (Terms{{Basic::int32, 3},
                          {Basic::complex_float64, 1},
                          {Basic::int32, 3},
                          {Basic::complex_float64, 1},
                          {Basic::character, 1}}));
  EXPECT_EQ(all.elements_in(57 + 28 + 8), 9 + 4 + 2);
  EXPECT_EQ(all.elements_in(20), std::nullopt);
  EXPECT_EQ(all.bytes_in(9 + 4), 57 + 28);
}

}  // namespace
}  // namespace halyard::layout
