#include "transport/layout/piece.h"

#include <algorithm>
#include <numeric>

#include "transport/layout/shape.h"

namespace halyard::layout {
namespace {

using Offsets = std::vector<std::int64_t>;

/// Blocks of differing lengths, up to this many units on average, are cut into their units: one loop over equal
/// things beats a mispredicted branch for each block.
constexpr std::int64_t short_block = 4;

/// Whether `offsets` is its first `length` values over and over, each time moved as a whole.
bool has_period(const Offsets& offsets, std::size_t length) {
  if (offsets.size() % length != 0) return false;
  for (std::size_t group = length; group < offsets.size(); group += length) {
    for (std::size_t index = 1; index < length; ++index) {
      if (offsets[group + index] - offsets[group] != offsets[index] - offsets[0]) return false;
    }
  }
  return true;
}

/// Copies of `body`, whose own offset is 0. Regular offsets become strides, one dimension at a time.
Piece place(Piece body, Offsets offsets) {
  while (offsets.size() > 1) {
    const std::int64_t stride = offsets[1] - offsets[0];
    std::size_t length = 2;
    while (length < offsets.size() && offsets[length] - offsets[length - 1] == stride) ++length;
    if (!has_period(offsets, length)) break;
    body = repeat(body, static_cast<std::int64_t>(length), stride);
    for (std::size_t group = 0; group < offsets.size() / length; ++group) offsets[group] = offsets[group * length];
    offsets.resize(offsets.size() / length);
  }
  const std::int64_t first = offsets.front();
  if (offsets.size() == 1) return body.moved_by(first);
  for (std::int64_t& offset : offsets) offset -= first;
  const std::int64_t size = body.size * std::ssize(offsets);
  return {first, size, std::make_shared<Repetition>(std::move(body), std::move(offsets))};
}

Piece place_units(const std::vector<Piece>& parts, const Piece& unit) {
  Offsets offsets;
  offsets.reserve(parts.size());
  for (const Piece& part : parts) {
    for (std::int64_t done = 0; done < part.size; done += unit.size) offsets.push_back(part.offset + done);
  }
  return place(unit, std::move(offsets));
}

Piece join_parts(std::vector<Piece> parts) {
  if (parts.size() <= 1) return parts.empty() ? Piece{} : parts.front();
  const Piece& first = parts.front();
  std::int64_t size = 0;
  std::int64_t runs = 0;
  std::int64_t unit = 0;
  bool same_shape = true;
  for (const Piece& part : parts) {
    size += part.size;
    runs += runs_in(part);
    if (part.size != unit && unit != 1) unit = std::gcd(unit, part.size);
    same_shape = same_shape && part.shape == first.shape;
  }
  const std::int64_t count = std::ssize(parts);
  const bool is_record = runs <= most_fields;
  if (same_shape && size / unit <= (is_record ? count : short_block * count)) {
    return place_units(parts, {0, unit, first.shape});
  }
  if (is_record && runs != count) {
    std::vector<Piece> fields;
    for (const Piece& part : parts) append_runs(part, fields);
    return join_parts(std::move(fields));
  }
  const std::int64_t offset = first.offset;
  for (Piece& part : parts) part.offset -= offset;
  return {offset, size, std::make_shared<Sequence>(std::move(parts))};
}

bool are_short_and_alike(std::span<const Block> blocks) {
  std::int64_t total = 0;
  for (const Block& block : blocks) {
    if (block.body != blocks.front().body || __builtin_add_overflow(total, block.count, &total)) return false;
  }
  return total <= short_block * std::ssize(blocks);
}

}  // namespace

Piece repeat(const Piece& body, std::int64_t count, std::int64_t stride) {
  if (count == 0 || body.size == 0) return {};
  if (count == 1) return body;
  const std::int64_t size = count * body.size;
  if (body.is_run() && stride == body.size) return {body.offset, size};
  return {body.offset, size, std::make_shared<Repetition>(body, count, stride)};
}

Piece join(std::span<const Block> blocks) {
  const bool one_by_one = are_short_and_alike(blocks);
  std::vector<Piece> parts;
  parts.reserve(blocks.size());
  // Equal blocks in a row share their shape, by which they are then known to be equal.
  const Block* model = nullptr;
  Piece repeated;
  for (const Block& block : blocks) {
    if (block.count == 0 || block.body->size == 0) continue;
    if (one_by_one) {
      for (std::int64_t index = 0; index < block.count; ++index) {
        append(block.body->moved_by(block.offset + index * block.stride), parts);
      }
      continue;
    }
    if (model == nullptr || model->body != block.body || model->count != block.count || model->stride != block.stride) {
      model = &block;
      repeated = repeat(*block.body, block.count, block.stride);
    }
    append(repeated.moved_by(block.offset), parts);
  }
  return join_parts(std::move(parts));
}

}  // namespace halyard::layout
