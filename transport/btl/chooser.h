#pragma once

#include <array>
#include <cstdint>
#include <limits>

namespace halyard::btl {

/// Finds the fastest of a few ways to copy by timing them in use. No table could: the winner depends on the processor,
/// on the distance between two cores, which in a virtual machine changes unseen, and on what the application does with
/// its buffers.
///
/// It gives each method a short run and keeps the best. It tries again when the cost has shifted, and otherwise so
/// seldom that trials add about 1% to the cost.
class Chooser {
 public:
  /// Methods are numbered from 0. A later one has to be faster by the factor `margin` to displace an earlier one.
  Chooser(int methods, float margin) : margin_(margin), methods_(static_cast<std::uint8_t>(methods)) {}

  int choice() const { return current_; }
  /// False during a trial.
  bool is_settled() const { return tried_ == methods_; }
  /// Reports what one use of `method` cost, in any fixed unit.
  void record(int method, float cost);

 private:
  static constexpr int window = 5;

  void run(int method);
  void judge_candidate(float cost);
  void watch_winner(float cost);

  std::array<float, window> samples_{};
  float margin_;
  float best_cost_ = 0;
  float cost_to_beat_ = std::numeric_limits<float>::infinity();
  float trial_cost_ = 0;
  int trial_uses_ = 0;
  // These three are in windows.
  int held_ = 0;
  int hold_if_shifted_ = 0;
  int hold_ = 0;
  std::int8_t sampled_ = -2;
  std::uint8_t methods_;
  std::uint8_t current_ = 0;
  std::uint8_t best_ = 0;
  std::uint8_t last_winner_ = 0;
  std::uint8_t tried_ = 0;
};

}  // namespace halyard::btl
