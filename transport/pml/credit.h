#pragma once

// Flow control. Whatever is sent ahead of a match spends the sender's credit. The receiver answers each half window
// of it: with new credit or, while it holds too much that nobody has asked for, with a refusal. A sender without credit
// waits for that answer, and after a refusal sends bare envelopes, which are always accepted. So a matching receive
// always completes, and what a receiver holds of completed sends is at most its limit and one window per peer.

#include "transport/pml/peer.h"

namespace halyard::pml {

inline constinit std::size_t credit_window = 0;

void start_credit();

void answer_spent_credit(Peer& peer);

/// Call for each message that arrives, after `note_buffered` if it was not expected.
inline void note_arrived(Peer& peer, std::size_t head) {
  peer.credit_owed += wire::credit_for(head);
  if (peer.credit_owed >= credit_window / 2) [[unlikely]]
    answer_spent_credit(peer);
}

void note_buffered(Peer& peer, std::size_t head);
void note_unbuffered(Peer& peer, std::size_t head);
void on_credit(Peer& peer, const wire::Credit& credit);

}  // namespace halyard::pml
