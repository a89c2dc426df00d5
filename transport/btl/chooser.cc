#include "transport/btl/chooser.h"

#include <algorithm>

namespace halyard::btl {
namespace {

// The first uses of a method find the caches as the method before left them.
constexpr int settling_samples = 2;
constexpr float hopeless = 1.5F;
constexpr float shifted = 1.3F;
constexpr float uses_held_per_use_lost = 100;
// In windows.
constexpr int shortest_hold_if_shifted = 2;
constexpr int longest_hold_if_shifted = 32;
constexpr float shortest_hold = 40;
constexpr float longest_hold = 1000;

}  // namespace

void Chooser::record(int method, float cost) {
  if (method != current_ || sampled_++ < 0) return;
  samples_[sampled_ - 1] = cost;
  const float least = std::min(samples_[0], cost);
  if (!is_settled() && sampled_ == 2 && least > hopeless * cost_to_beat_) return judge_candidate(least);
  if (sampled_ < window) return;

  std::sort(samples_.begin(), samples_.end());
  const float median = samples_[window / 2];
  is_settled() ? watch_winner(median) : judge_candidate(median);
}

void Chooser::run(int method) {
  sampled_ = method == current_ ? 0 : -settling_samples;
  current_ = static_cast<std::uint8_t>(method);
}

void Chooser::judge_candidate(float cost) {
  trial_uses_ += settling_samples + sampled_;
  trial_cost_ += static_cast<float>(settling_samples + sampled_) * cost;
  if (tried_ == 0 || (current_ < best_ ? cost < best_cost_ * margin_ : cost * margin_ < best_cost_)) {
    best_ = current_;
    best_cost_ = cost;
  }
  cost_to_beat_ = std::min(cost_to_beat_, cost);
  if (++tried_ < methods_) return run((current_ + 1) % methods_);

  // Noise that keeps calling for trials with one outcome is listened to less and less.
  hold_if_shifted_ =
      std::clamp(best_ == last_winner_ ? 2 * hold_if_shifted_ : 0, shortest_hold_if_shifted, longest_hold_if_shifted);
  const float uses_lost = best_cost_ > 0 ? trial_cost_ / best_cost_ - static_cast<float>(trial_uses_) : 0;
  hold_ = static_cast<int>(std::clamp(uses_lost * uses_held_per_use_lost / window, shortest_hold, longest_hold));
  last_winner_ = best_;
  held_ = 0;
  run(best_);
}

void Chooser::watch_winner(float cost) {
  sampled_ = 0;
  const bool has_shifted = cost > best_cost_ * shifted || cost * shifted < best_cost_;
  if (++held_ < (has_shifted ? hold_if_shifted_ : hold_)) return;
  // The winner runs again, last, since what called for this trial may have been a passing disturbance.
  tried_ = 0;
  trial_uses_ = 0;
  trial_cost_ = 0;
  cost_to_beat_ = cost;
  run((current_ + 1) % methods_);
}

}  // namespace halyard::btl
