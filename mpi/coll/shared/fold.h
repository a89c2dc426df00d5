#pragma once

// What the reductions share. They work on packed bytes, straight from the other ranks' posts, and always in rank order.

#include "mpi/coll/accumulator.h"
#include "mpi/coll/shared/call.h"

namespace halyard::mpi::coll::shared {

/// The bytes between which a reduction may be cut. Only the application's operations need all ranks' datatypes to be
/// of one size.
inline std::size_t unit_of(const Reduction& reduction) {
  if (reduction.is_applications()) return std::max<Count>(reduction.type().size(), 1);
  return reduction.locates() ? Reduction::multiple_of_any_operand : cache_line;
}

class Fold : public Call {
 protected:
  /// A label is the size that the algorithm's course depends on, and above that a digest of any other counts.
  static constexpr int size_bits = 48;
  /// The label of a post that passes on news of a `Mismatch` in place of a result.
  static constexpr Area::Label spoilt = Area::Label{1} << 62;

  /// `output` is null where this rank gets no result.
  [[gnu::always_inline]] Fold(Site& site, const Reduction& reduction, const Data& input, const Data* output)
      : Call(site), reduction_(reduction), input_(input.buffer().base), size_(packed_size(input)), label_(size_) {
    if (!input.buffer().is_contiguous()) [[unlikely]]
      input_ = packed_copy(input.buffer());
    if (output == nullptr) return;
    result_ = output->buffer();
    output_ = result_.is_contiguous() ? result_.base : scratch_.take(result_.size);
    is_in_place_ = output->address == input.address;
  }

  /// How much goes into one post, if it is not all.
  std::size_t chunk_size() const {
    const std::size_t wanted = std::size_t{1} << chunk_bits_for(size_);
    return size_ <= wanted ? size_ : whole_units(wanted);
  }
  std::size_t whole_units(std::size_t bytes) const {
    const std::size_t unit = unit_of(reduction_);
    return std::max(bytes / unit, std::size_t{1}) * unit;
  }

  /// Like `have_posted`, and notes a mismatch. The caller then has to give up, as the others may go another way.
  [[gnu::always_inline]] bool have_posted_alike(std::span<const int> members, Step step) {
    return have_posted(members, step, [&](int member, const Area::Post& post) {
      if (post.label != label_) [[unlikely]]
        note_mismatch(member, post);
    });
  }
  bool give_up() {
    next_post_ = next_read_ = never;
    return true;
  }
  /// Posts a result, or why there is none.
  bool try_post_result(Step step, const std::byte* result, std::size_t size) {
    if (!has_failed()) return try_post_bytes(area_, step, label_, result, size);
    return try_post_bytes(area_, step, spoilt, bytes_of(mismatch_).data(), sizeof mismatch_);
  }

  /// Combines `size` bytes of each member's into `out`. This rank's are `own`, and the others' lie at
  /// `offset_in(member)` in their posts, which are there.
  [[gnu::always_inline]] void fold(std::span<const int> members, Step step, const auto& offset_in, const std::byte* own,
                                   std::byte* out, std::size_t size) {
    if (size == 0) return;
    // `out` may be an operand of the first combination, and otherwise must not overlap the input.
    const bool is_aside = is_in_place_ && out != spare_ && own != spare_ && (members.size() > 2 || out != own);
    std::byte* const sum = is_aside ? spare(size) : out;
    const std::byte* right = nullptr;
    std::pair<int, Area::Post> timed;
    for (std::size_t index = members.size(); index-- != 0;) {
      const int member = members[index];
      const Area::Post post = member == area_.rank() ? Area::Post{own} : area_.find(member, step);
      const std::byte* const operand = member == area_.rank() ? own : post.data + offset_in(member);
      if (right == nullptr) {
        right = operand, timed = {member, post};
        continue;
      }
      if (post.timed != nullptr) timed = {member, post};
      area_.read(timed.first, timed.second, size, [&] { combine(operand, right, sum, size); });
      right = sum, timed.second.timed = nullptr;
    }
    if (right != out) area_.read(timed.first, timed.second, size, [&] { std::memmove(out, right, size); });
  }
  [[gnu::always_inline]] void fold(std::span<const int> members, Step step, const std::byte* own, std::byte* out,
                                   std::size_t size) {
    fold(
        members, step, [](int /*member*/) { return 0; }, own, out, size);
  }

  /// Room for a partial result. No later call may ask for more than the first.
  std::byte* spare(std::size_t size) { return spare_ != nullptr ? spare_ : spare_ = scratch_.take(size); }

  /// Ends `advance`.
  bool conclude(bool is_over) {
    if (is_over && !result_.is_contiguous() && !has_failed()) layout::unpack({output_, result_.size}, result_, 0);
    return is_over;
  }

  const Reduction reduction_;
  const std::byte* input_;
  std::byte* output_ = nullptr;
  const std::size_t size_;  ///< Of the input.
  Area::Label label_;

 private:
  struct Mismatch {
    int member;
    Area::Label offered;
    Area::Label expected;
  };

  /// `out` may be either operand.
  void combine(const std::byte* left, const std::byte* right, std::byte* out, std::size_t size) {
    const Kernel kernel = reduction_.packed_kernel();
    kernel != nullptr ? kernel(left, right, out, size) : call_application(left, right, out, size);
  }
  void call_application(const std::byte* left, const std::byte* right, std::byte* out, std::size_t size) const;
  const std::byte* packed_copy(const layout::Buffer& buffer);
  [[gnu::cold]] void note_mismatch(int member, const Area::Post& post);

  layout::Buffer result_;
  bool is_in_place_ = false;
  std::byte* spare_ = nullptr;
  Mismatch mismatch_;
};

}  // namespace halyard::mpi::coll::shared
