#pragma once

#include <chrono>
#include <deque>
#include <optional>

#include "launcher/event_loop.h"
#include "launcher/tree/handshake.h"

namespace halyard::launcher {

/// Calls a node on all its addresses, a moment apart and again and again, until one leads to it. Throws from the loop
/// when none does, saying what became of each.
class Dialler : Pinned {
 public:
  Dialler(EventLoop& loop, int node, const Token& secret, std::function<void(Descriptor)> connected);

  /// Not to be called from `connected`. The address of the last connection is tried last.
  void dial(const Contact& contact, std::chrono::milliseconds patience, std::chrono::milliseconds delay);

 private:
  struct Attempt {
    explicit Attempt(const IpAddress& target) : address(target) {}
    /// Ends the attempt, so that it can be made again.
    Descriptor release(int reason);

    IpAddress address;
    Descriptor socket;
    std::optional<DescriptorWatch> connecting;
    std::optional<DescriptorWatch> listening;
    bool has_knocked = false;
    Knock knock{};
    Answer answer{};
    PartReader reader;
    int error = 0;  ///< Of the last time that it ended.
  };

  void try_next();
  void send_knock(Attempt& attempt);
  void hear_answer(Attempt& attempt);
  void fail(Attempt& attempt, int error);
  void run_out_of_patience();
  [[noreturn]] void give_up() const;

  EventLoop& loop_;
  const int node_;
  const Token secret_;
  const std::function<void(Descriptor)> connected_;
  Contact contact_;
  std::deque<Attempt> attempts_;
  std::size_t tries_ = 0;
  std::uint32_t calls_ = 0;
  std::optional<IpAddress> last_address_;
  std::chrono::steady_clock::time_point started_;
  Timer pace_timer_{loop_, [this] { try_next(); }};
  Timer patience_timer_{loop_, [this] { run_out_of_patience(); }};
};

}  // namespace halyard::launcher
