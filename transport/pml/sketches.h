#pragma once

// Payloads in a job of unlike hosts. They travel as their sender wrote them, and are converted in place when their
// receive completes. That takes the message's `layout::Sketch`, which goes ahead of it unless the last message to that
// peer had the same. Like peers need it too, since what MPI_Pack wrote for the job may be unlike them both.

#include <memory>
#include <vector>

#include "transport/pml/wire.h"

namespace halyard::layout {
class Sketch;
}

namespace halyard::pml {

/// If so, every message starts with `begin`. Other jobs use nothing else of this file.
inline constinit bool job_is_mixed = false;

struct Peer;
struct Receive;

using SharedSketch = std::shared_ptr<const layout::Sketch>;

/// The latest sketch in each direction between this process and one peer.
class Sketches {
 public:
  /// Sends what the peer lacks of it. False if that has to be tried again.
  bool try_announce(Peer& peer, const SharedSketch& sketch);

  void on_part(const wire::SketchPart& part, Bytes payload);
  /// Of the message that begins next.
  const SharedSketch& heard() const { return heard_; }

 private:
  SharedSketch announced_;
  std::size_t bytes_announced_ = 0;
  SharedSketch heard_;
  std::vector<std::byte> arriving_;
};

/// For a receive that has all its bytes.
void convert_payload(const Peer& sender, const Receive& receive);

/// For `size` bytes that have been copied within this process, in place of a message.
void convert_copy(const layout::Buffer& from, const layout::Buffer& to, std::size_t size);

}  // namespace halyard::pml
