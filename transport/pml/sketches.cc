#include "transport/pml/sketches.h"

#include "runtime/error.h"
#include "transport/layout/sketch.h"
#include "transport/pml/engine.h"
#include "transport/pml/pml.h"

namespace halyard::pml {
namespace {

void convert(const layout::Sketch& sketch, Representation sender, const layout::Buffer& received, std::size_t size) {
  if (sketch.convert(sender, received, size)) return;
  engine->abort(Error("cannot receive a message of {} bytes as MPI_PACKED in a job of unlike hosts", size)
                    .note("its datatype changes the size of its numbers more than {} times", layout::Sketch::most_runs)
                    .note("receive it with a datatype, or have the sender use MPI_Pack"));
}

}  // namespace

bool Sketches::try_announce(Peer& peer, const SharedSketch& sketch) {
  if (sketch != announced_) {
    if (!announced_ || *sketch != *announced_) bytes_announced_ = 0;
    announced_ = sketch;
  }
  const auto bytes = layout::Buffer::of(sketch->bytes().data(), sketch->bytes().size());
  while (bytes_announced_ < bytes.size) {
    const std::size_t size = std::min(bytes.size - bytes_announced_, peer.limits.fragment);
    const wire::SketchPart part{.is_first = bytes_announced_ == 0, .is_last = bytes_announced_ + size == bytes.size};
    btl::Order order = btl::Order::none;
    if (!peer.endpoint().try_send(bytes_of(part), {&bytes, bytes_announced_, size}, order)) return false;
    bytes_announced_ += size;
  }
  return true;
}

void Sketches::on_part(const wire::SketchPart& part, Bytes payload) {
  if (part.is_first) arriving_.clear();  // A cancelled send may have left one unfinished.
  arriving_.insert(arriving_.end(), payload.begin(), payload.end());
  if (part.is_last) heard_ = std::make_shared<layout::Sketch>(std::exchange(arriving_, {}));
}

void convert_payload(const Peer& sender, const Receive& receive) {
  convert(*receive.sketch, sender.representation, receive.buffer, receive.outcome.received);
}

void convert_copy(const layout::Buffer& from, const layout::Buffer& to, std::size_t size) {
  convert(*layout::Sketch::of(from), native_representation, to, size);
}

}  // namespace halyard::pml
