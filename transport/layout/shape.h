#pragma once

// The tree that a copy walks. Nodes never change, so they are shared between datatypes and between threads.

#include <vector>

#include "runtime/owned.h"
#include "transport/layout/move.h"
#include "transport/layout/piece.h"

namespace halyard::layout {

/// A piece of at most this many runs is a record: its repetitions are copied by a flat list of moves.
inline constexpr std::int64_t most_fields = 16;

class Shape : Pinned {
 public:
  virtual ~Shape() = default;

  /// Copies `size` bytes of the stream, from `skip` on. `memory` is where the stream's byte 0 lies.
  virtual void copy(Direction direction, std::byte* memory, std::int64_t skip, std::byte* stream,
                    std::int64_t size) const = 0;
  virtual void append_runs(std::int64_t offset, std::vector<Piece>& to) const = 0;
  /// Runs that happen to touch may count separately.
  std::int64_t runs() const { return runs_; }

 protected:
  std::int64_t runs_ = 0;
};

inline std::int64_t runs_in(const Piece& piece) { return piece.is_run() ? 1 : piece.shape->runs(); }
/// Both merge a run with the one before it, where they touch.
void append(Piece piece, std::vector<Piece>& to);
void append_runs(const Piece& piece, std::vector<Piece>& to);

/// One body at many places. The body's own offset is ignored.
class Repetition final : public Shape {
 public:
  /// `copy` may go on past `count`, which serves for any number of a datatype's elements.
  Repetition(Piece body, std::int64_t count, std::int64_t stride);
  Repetition(Piece body, std::vector<std::int64_t> offsets);

  void copy(Direction direction, std::byte* memory, std::int64_t skip, std::byte* stream,
            std::int64_t size) const override;
  void append_runs(std::int64_t offset, std::vector<Piece>& to) const override;

 private:
  void compile();
  std::int64_t offset_of(std::int64_t index) const {
    return offsets_.empty() ? index * stride_ : offsets_[static_cast<std::size_t>(index)];
  }
  void copy_bodies(Direction direction, std::byte* memory, std::int64_t first, std::byte* stream,
                   std::int64_t count) const;

  Piece body_;
  std::int64_t count_;
  std::int64_t stride_ = 0;
  std::vector<std::int64_t> offsets_;  ///< Empty if there is a stride.
  std::vector<Move> moves_;            ///< Empty unless the body is a record.
  std::optional<Bundle> bundle_;
  std::int64_t tile_ = 0;  ///< How many records one move handles before the next has its turn.
};

/// Unlike parts, one after another.
class Sequence final : public Shape {
 public:
  explicit Sequence(std::vector<Piece> parts);

  void copy(Direction direction, std::byte* memory, std::int64_t skip, std::byte* stream,
            std::int64_t size) const override;
  void append_runs(std::int64_t offset, std::vector<Piece>& to) const override;

 private:
  std::vector<Piece> parts_;
  std::vector<std::int64_t> starts_;  ///< Of each part, in the stream.
};

}  // namespace halyard::layout
