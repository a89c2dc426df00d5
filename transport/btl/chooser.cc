#include "transport/btl/chooser.h"

#include <algorithm>

namespace halyard::btl {
namespace {

// The first uses of a method find the caches as the method before left them.
constexpr int settling_samples = 2;
constexpr float clearly = 1.06F;
constexpr float hopeless = 1.7F;
constexpr float shifted = 1.3F;
// In windows.
constexpr int shortest_hold = 2;
constexpr int longest_hold = 256;

}  // namespace

void Chooser::record(int method, float cost) {
  if (method != current_ || sampled_++ < 0) return;
  samples_[sampled_ - 1] = cost;
  const bool is_hopeless = sampled_ == 2 && std::min(samples_[0], cost) > hopeless * cost_to_beat_;
  if (tried_ < methods_ && is_hopeless) return judge_candidate(std::min(samples_[0], cost));
  if (sampled_ < window) return;

  sampled_ = 0;
  std::sort(samples_.begin(), samples_.end());
  const float median = samples_[window / 2];
  tried_ < methods_ ? judge_candidate(median) : watch_winner(median);
}

void Chooser::run(int method) {
  sampled_ = method == current_ ? 0 : -settling_samples;
  current_ = static_cast<std::uint8_t>(method);
}

void Chooser::judge_candidate(float cost) {
  if (tried_ == 0 || (current_ < best_ ? cost < best_cost_ * clearly : cost * clearly < best_cost_)) {
    best_ = current_;
    best_cost_ = cost;
  }
  cost_to_beat_ = std::min(cost_to_beat_, cost);
  if (++tried_ < methods_) return run((current_ + 1) % methods_);

  // Noise that keeps calling for trials with one outcome is listened to less and less.
  const int hold = best_ == last_winner_ ? 2 * least_hold_ : 0;
  least_hold_ = static_cast<std::uint16_t>(std::clamp(hold, shortest_hold, longest_hold / 8));
  last_winner_ = best_;
  windows_held_ = 0;
  run(best_);
}

void Chooser::watch_winner(float cost) {
  const bool has_shifted = cost > best_cost_ * shifted || cost * shifted < best_cost_;
  if (++windows_held_ < (has_shifted ? least_hold_ : std::min(16 * least_hold_, longest_hold))) return;
  // The winner runs again, last, since what called for this trial may have been a passing disturbance.
  tried_ = 0;
  cost_to_beat_ = cost;
  run((current_ + 1) % methods_);
}

}  // namespace halyard::btl
