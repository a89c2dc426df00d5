#include "transport/pml/foreign.h"

#include "runtime/little_endian.h"
#include "transport/pml/peer.h"

namespace halyard::pml {
namespace {

using wire::Kind;

void turn(auto&... fields) { ((fields = byte_swapped(fields)), ...); }

void turn_fields(wire::Envelope& it) { turn(it.kind, it.context, it.source, it.tag); }
void turn_fields(wire::Begin& it) {
  turn_fields(it.envelope);
  turn(it.size, it.head, it.received, it.send, it.region.address, it.region.key);
}
void turn_fields(wire::More& it) { turn(it.kind); }
void turn_fields(wire::SketchPart& it) { turn(it.kind); }
void turn_fields(wire::Reply& it) {
  turn(it.kind, it.send, it.receive, it.offset, it.end, it.region.address, it.region.key);
}
void turn_fields(wire::Piece& it) { turn(it.kind, it.receive, it.offset, it.size); }
void turn_fields(wire::Credit& it) { turn(it.kind, it.bytes); }
void turn_fields(wire::Cancel& it) {
  turn_fields(it.envelope);
  turn(it.send);
}

template <class Header>
void turn_header(MutableBytes bytes) {
  Header header{};
  std::memcpy(static_cast<void*>(&header), bytes.data(), bytes.size());
  turn_fields(header);
  std::memcpy(bytes.data(), &header, bytes.size());
}

void turn_any_header(MutableBytes header) {
  switch (byte_swapped(load<Kind>(header.data()))) {
    case Kind::whole:
      return turn_header<wire::Envelope>(header);
    case Kind::begin:
      return turn_header<wire::Begin>(header);
    case Kind::more:
      return turn_header<wire::More>(header);
    case Kind::sketch:
      return turn_header<wire::SketchPart>(header);
    case Kind::reply:
      return turn_header<wire::Reply>(header);
    case Kind::data:
    case Kind::put_done:
    case Kind::put_failed:
      return turn_header<wire::Piece>(header);
    case Kind::credit:
      return turn_header<wire::Credit>(header);
    case Kind::cancel:
    case Kind::cancelled:
      return turn_header<wire::Cancel>(header);
  }
}

}  // namespace

bool ForeignSink::on_fragment(PeerId from, Bytes header, Bytes payload) {
  Peer& peer = peer_of(from);
  peer.endpoint();  // Which tells its representation.
  std::array<std::byte, btl::max_header_size> storage{};
  const MutableBytes own(storage.data(), header.size());
  std::copy(header.begin(), header.end(), own.begin());
  if (peer.representation.is_big_endian != native_representation.is_big_endian) turn_any_header(own);
  return next_.on_fragment(from, own, payload);
}

}  // namespace halyard::pml
