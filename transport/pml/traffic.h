#pragma once

#include <cstdint>

#include "runtime/cpu.h"

namespace halyard::pml {

/// Tells from the long messages to and from one peer whether that peer is likely to be idle, waiting for the next. Only
/// then do small fragments pay. If it is sending too, or still has earlier messages to copy, they only add their cost.
class Traffic {
 public:
  /// Goes into each long message.
  std::uint16_t received() const { return received_; }

  bool peer_is_busy() const {
    return is_crossing_ || (last_sent_ns_ != 0 && now_ns() - last_sent_ns_ < back_to_back_ns);
  }

  void note_begun() { ++sent_; }
  void note_head_sent() {
    // A dialogue is spared the clock.
    if (is_unanswered_) last_sent_ns_ = now_ns();
    is_unanswered_ = true;
  }
  void note_received(std::uint16_t received_by_peer) {
    ++received_;
    is_crossing_ = received_by_peer != sent_;
    is_unanswered_ = false;
    last_sent_ns_ = 0;
  }

 private:
  static constexpr std::int64_t back_to_back_ns = 500;

  std::uint16_t sent_ = 0;
  std::uint16_t received_ = 0;
  std::int64_t last_sent_ns_ = 0;
  bool is_crossing_ = false;
  bool is_unanswered_ = false;
};

}  // namespace halyard::pml
