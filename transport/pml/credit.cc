#include "transport/pml/credit.h"

#include "transport/pml/sender.h"

namespace halyard::pml {
namespace {

const Param<std::size_t> window_param{{
    .name = "pml_credit_window",
    .help =
        "Bytes that a rank may send to another, ahead of their matches, before it needs that rank's consent. It has "
        "to be the same on all ranks",
    .default_value = 2 * MiB,
    .range = {128, 1 * GiB},
    .level = 6,
}};

const Param<std::size_t> unexpected_limit{{
    .name = "pml_unexpected_limit",
    .help = "Bytes of messages that a rank keeps for receives that are not posted yet. Past this, sends to it complete "
            "only when they are matched",
    .default_value = 256 * MiB,
    .level = 5,
    .scope = Scope::local,
}};

std::size_t total_buffered = 0;

/// A peer none of whose payload is held here is not made to pay for the others.
bool deserves_credit(const Peer& peer) { return peer.buffered == 0 || total_buffered < unexpected_limit.get(); }

void grant(Peer& peer) {
  peer.is_withheld = false;
  send_control(peer, wire::Credit{.bytes = std::exchange(peer.credit_owed, 0)});
}

}  // namespace

void start_credit() { credit_window = window_param.get(); }

void answer_spent_credit(Peer& peer) {
  if (deserves_credit(peer)) return grant(peer);
  if (!std::exchange(peer.is_withheld, true)) send_control(peer, wire::Credit{.bytes = 0});
}

void note_buffered(Peer& peer, std::size_t head) {
  peer.buffered += wire::credit_for(head);
  total_buffered += wire::credit_for(head);
}

// Each later envelope from a refused peer reconsiders it too, through `note_arrived`.
void note_unbuffered(Peer& peer, std::size_t head) {
  peer.buffered -= wire::credit_for(head);
  total_buffered -= wire::credit_for(head);
  if (peer.is_withheld && deserves_credit(peer)) grant(peer);
}

void on_credit(Peer& peer, const wire::Credit& credit) {
  peer.credit += static_cast<std::int64_t>(credit.bytes);
  peer.credit_is_withheld = credit.bytes == 0;
}

}  // namespace halyard::pml
