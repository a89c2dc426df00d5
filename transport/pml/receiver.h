#pragma once

// The receiving half of the protocols in wire.h: matching arrivals, and keeping those that come early.

#include "transport/pml/pml.h"

namespace halyard::pml {

/// Acts on any fragment.
class Dispatcher final : public btl::Sink {
 public:
  bool on_fragment(PeerId from, Bytes header, Bytes payload) override;
};

/// Counts `size` more bytes of a matched message as here, and finishes the receive with the last.
void note_landed(Peer& peer, Receive& receive, std::size_t size);

/// Receives a message into nothing.
void discard(Message& message);

}  // namespace halyard::pml
