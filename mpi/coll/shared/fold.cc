#include "mpi/coll/shared/fold.h"

namespace halyard::mpi::coll::shared {

const std::byte* Fold::packed_copy(const layout::Buffer& buffer) {
  std::byte* const copy = scratch_.take(buffer.size);
  layout::pack(buffer, 0, {copy, buffer.size});
  return copy;
}

void Fold::call_application(const std::byte* left, const std::byte* right, std::byte* out, std::size_t size) const {
  Datatype& type = reduction_.type();
  const Data shape{out, static_cast<Count>(size) / type.size(), &type};
  // A single padded element is contiguous too, but packed it is not aligned, and assigning it whole hits its neighbour.
  const layout::Buffer buffer = shape.buffer();
  if (type.extent() == type.size() && buffer.is_contiguous() && buffer.base == out && out != left) {
    return reduction_.combine(left, right, out, shape.count);
  }
  struct {
    Scratch memory;
    std::byte* scratch(std::size_t bytes) { return memory.take(bytes); }
  } room;
  const auto unpacked = [&](const std::byte* operand) {
    const Data data = scratch_like(room, shape);
    layout::unpack({operand, size}, data.buffer(), 0);
    return data;
  };
  const Data inout = unpacked(right);
  reduction_.apply(unpacked(left).address, inout.address, shape.count);
  layout::pack(inout.buffer(), 0, {out, size});
}

void Fold::note_mismatch(int member, const Area::Post& post) {
  if (has_failed()) return;
  mismatch_ = post.label == spoilt ? load<Mismatch>(post.data) : Mismatch{member, post.label, label_};
  const auto size_in = [](Area::Label label) { return label % (Area::Label{1} << size_bits); };
  note_size(mismatch_.member, size_in(mismatch_.offered), size_in(mismatch_.expected));
  if (!has_failed()) other_counts_ = mismatch_.member;
}

}  // namespace halyard::mpi::coll::shared
