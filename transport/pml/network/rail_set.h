#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/function_ref.h"
#include "transport/btl/rail.h"
#include "transport/pml/network/link_header.h"
#include "transport/pml/statistics.h"

namespace halyard::pml::network {

/// All rails to one peer, numbered alike on both sides, and which of them to use.
///
/// They come in tiers: each BTL's, then its spare ones, then the next BTL's. Traffic takes the best tier that has a
/// rail up. A worse tier is opened only when the better ones are lost, silent, or slow to connect.
class RailSet {
 public:
  struct Member {
    btl::Rail* rail;
    std::string_view transport;
    int tier;
    bool holds_fragments;
    bool was_up = false;
    double load = 0;  ///< Bulk bytes sent, over its bandwidth.
    Sent sent = {};   ///< The messages that began while it was the nearest.
    std::string trouble = {};
  };

  struct Verdict {
    RailMask to_close;  ///< They have been silent too long.
    RailMask to_probe;  ///< They have to be sent something, to show whether they could stand in.
  };

  void add(std::string_view transport, const std::vector<btl::Rail*>& rails);

  int size() const { return static_cast<int>(members_.size()); }
  const Member& operator[](int index) const { return members_[index]; }
  bool is_up(int index) const { return !is_lost(index) && members_[index].rail->state() == btl::Rail::State::up; }
  bool is_lost(int index) const { return (lost_ >> index & 1) != 0; }
  RailMask lost() const { return lost_; }
  bool all_lost() const { return lost_ == (1U << members_.size()) - 1; }
  bool is_flushed() const;
  RailMask in_state(btl::Rail::State state) const;

  /// Those that carry traffic now.
  RailMask in_use();
  /// The one of them for short messages.
  std::optional<int> nearest() { return nearest_ ? nearest_ : find_nearest(); }
  void forget_nearest() { nearest_.reset(); }
  /// Offers `bytes` to each of them, by turns that follow their bandwidths, until one takes them.
  std::optional<int> spread(std::size_t bytes, FunctionRef<bool(int rail)> try_send);

  void count_message(std::size_t size) { members_[nearest().value_or(0)].sent += {1, size}; }
  Sent sent_by(std::string_view transport) const;

  void open_best_tier();
  /// Closes those in `rails`, and those that their BTL has lost. Returns the ones that were not closed before.
  RailMask close(RailMask rails, std::string_view why);
  /// Call ten times a second. Opens another tier if need be.
  Verdict inspect();

  /// "tcp eth0 to eth1: connection refused"
  std::string describe(int index) const;

 private:
  std::optional<int> find_nearest();
  void open_tier(int tier);
  void open_another_tier();

  std::vector<Member> members_;
  RailMask lost_ = 0;
  std::optional<int> nearest_;  ///< Until the next inspection or loss; never while a rail is connecting.
  int inspections_without_rail_ = 0;
  int inspections_in_contrast_ = 0;
};

/// Calls `visit(index)` for each bit.
void for_each_rail(RailMask rails, const auto& visit) {
  for (; rails != 0; rails &= rails - 1) visit(std::countr_zero(rails));
}

}  // namespace halyard::pml::network
