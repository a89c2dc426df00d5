#include "transport/layout/shape.h"

#include <algorithm>

#include "runtime/bytes.h"

namespace halyard::layout {
namespace {

/// A tile's records, and their part of the stream, stay in the first-level cache from one move to the next.
constexpr std::int64_t tile_bytes = 4 * KiB;
constexpr std::int64_t largest_tile = 64;

/// `memory` is where the piece's first byte lies.
[[gnu::always_inline]] inline void copy_piece(const Piece& piece, Direction direction, std::byte* memory,
                                              std::int64_t skip, std::byte* stream, std::int64_t size) {
  if (piece.is_run()) {
    copy_run(direction, memory + skip, stream, static_cast<std::size_t>(size));
  } else {
    piece.shape->copy(direction, memory, skip, stream, size);
  }
}

}  // namespace

void append(Piece piece, std::vector<Piece>& to) {
  if (piece.is_run() && !to.empty() && to.back().is_run() && to.back().offset + to.back().size == piece.offset) {
    to.back().size += piece.size;
  } else {
    to.push_back(std::move(piece));
  }
}

void append_runs(const Piece& piece, std::vector<Piece>& to) {
  if (piece.is_run()) {
    append(piece, to);
  } else {
    piece.shape->append_runs(piece.offset, to);
  }
}

Repetition::Repetition(Piece body, std::int64_t count, std::int64_t stride)
    : body_(std::move(body)), count_(count), stride_(stride) {
  // An inner loop that ends just where its next round begins is the only loop.
  const auto* inner = dynamic_cast<const Repetition*>(body_.shape.get());
  if (inner != nullptr && inner->offsets_.empty() && static_cast<__int128>(inner->count_) * inner->stride_ == stride) {
    count_ *= inner->count_;
    stride_ = inner->stride_;
    body_ = Piece(inner->body_);
  }
  compile();
}

Repetition::Repetition(Piece body, std::vector<std::int64_t> offsets)
    : body_(std::move(body)), count_(std::ssize(offsets)), offsets_(std::move(offsets)) {
  compile();
}

void Repetition::compile() {
  body_.offset = 0;
  runs_ = count_ * runs_in(body_);
  if (runs_in(body_) > most_fields) return;
  std::vector<Piece> fields;
  layout::append_runs(body_, fields);
  moves_ = plan_moves(fields, offsets_.empty() ? Spacing::strided : Spacing::indexed);
  bundle_ = plan_bundle(fields, stride_);
  tile_ = moves_.size() == 1 ? INT64_MAX : std::clamp<std::int64_t>(tile_bytes / body_.size, 1, largest_tile);
}

void Repetition::append_runs(std::int64_t offset, std::vector<Piece>& to) const {
  for (std::int64_t index = 0; index < count_; ++index) {
    layout::append_runs(body_.moved_by(offset + offset_of(index)), to);
  }
}

inline void Repetition::copy_bodies(Direction direction, std::byte* memory, std::int64_t first, std::byte* stream,
                                    std::int64_t count) const {
  if (bundle_ && count >= bundle_->count) {
    const auto& [move, each] = *bundle_;
    const std::int64_t bundles = count / each;
    move.apply(direction, {memory + first * stride_, each * stride_, nullptr, stream, each * body_.size, bundles});
    first += bundles * each;
    stream += bundles * each * body_.size;
    count -= bundles * each;
  }
  if (moves_.empty() || count == 1) {
    for (std::int64_t index = first; index < first + count; ++index, stream += body_.size) {
      copy_piece(body_, direction, memory + offset_of(index), 0, stream, body_.size);
    }
    return;
  }
  Records records{memory, stride_, nullptr, stream, body_.size, 0};
  for (; count != 0; count -= records.count, first += records.count) {
    records.count = std::min(count, tile_);
    if (offsets_.empty()) {
      records.memory = memory + first * stride_;
    } else {
      records.offsets = offsets_.data() + first;
    }
    for (const Move& move : moves_) move.apply(direction, records);
    records.stream += records.count * body_.size;
  }
}

void Repetition::copy(Direction direction, std::byte* memory, std::int64_t skip, std::byte* stream,
                      std::int64_t size) const {
  std::int64_t index = 0;
  if (skip != 0) {
    index = skip / body_.size;
    if (const std::int64_t inside = skip % body_.size; inside != 0) {
      const std::int64_t head = std::min(size, body_.size - inside);
      copy_piece(body_, direction, memory + offset_of(index++), inside, stream, head);
      stream += head;
      size -= head;
    }
  }
  // An outer loop mostly asks for everything, which takes no division.
  const std::int64_t whole = size == count_ * body_.size ? count_ : size < body_.size ? 0 : size / body_.size;
  copy_bodies(direction, memory, index, stream, whole);
  if (const std::int64_t done = whole * body_.size; done != size) {
    copy_piece(body_, direction, memory + offset_of(index + whole), 0, stream + done, size - done);
  }
}

Sequence::Sequence(std::vector<Piece> parts) : parts_(std::move(parts)) {
  parts_.shrink_to_fit();
  starts_.reserve(parts_.size());
  std::int64_t start = 0;
  for (const Piece& part : parts_) {
    starts_.push_back(start);
    start += part.size;
    runs_ += runs_in(part);
  }
}

void Sequence::append_runs(std::int64_t offset, std::vector<Piece>& to) const {
  for (const Piece& part : parts_) layout::append_runs(part.moved_by(offset), to);
}

void Sequence::copy(Direction direction, std::byte* memory, std::int64_t skip, std::byte* stream,
                    std::int64_t size) const {
  const Piece* part = parts_.data();
  if (skip != 0) {
    const auto start = std::upper_bound(starts_.begin(), starts_.end(), skip) - 1;
    part += start - starts_.begin();
    skip -= *start;
  }
  for (; size != 0; ++part, skip = 0) {
    const std::int64_t length = std::min(size, part->size - skip);
    copy_piece(*part, direction, memory + part->offset, skip, stream, length);
    stream += length;
    size -= length;
  }
}

}  // namespace halyard::layout
