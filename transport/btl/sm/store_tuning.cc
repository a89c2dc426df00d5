#include "transport/btl/sm/store_tuning.h"

#include <algorithm>

#include "runtime/cpu.h"

namespace halyard::btl::sm {
namespace {

// Below this, special stores take longer to start than they could save.
constexpr std::size_t smallest_tuned_payload = 1 * KiB;
// Payloads from one timing to the next. They are primes, so as not to keep hitting the same fragment of equal messages.
constexpr int interval_on_trial = 5;
constexpr int interval_when_settled = 61;
// Timing disturbs what it times, by about this much on short payloads.
constexpr float margin = 1.2F;

std::uint8_t class_of(const Payload& payload) {
  const int by_size = payload.size < 2 * KiB ? 0 : payload.size < 4 * KiB ? 1 : payload.size < 16 * KiB ? 2 : 3;
  return static_cast<std::uint8_t>(2 * by_size + (payload.buffer->is_contiguous() ? 0 : 1));
}

}  // namespace

StoreSelector::StoreSelector() : measures_(kinds_of_stores > 1 && !forced_stores()) {
  classes_.fill({forced_stores().value_or(Stores{}), interval_when_settled});
}

bool StoreSelector::write(const Payload& payload, std::byte* to, const StoreAdvice& advice, std::byte* timing) {
  if (payload.size < smallest_tuned_payload) {
    payload.copy_to(to);
    return false;
  }
  const std::uint8_t index = class_of(payload);
  Class& state = classes_[index];
  if (!measures_ || timing == nullptr || --state.until_timing != 0) [[likely]] {
    store_payload(state.stores, payload, to);
    return false;
  }

  const Stores used = state.stores;
  const std::int64_t began = now_ns();
  store_payload(used, payload, to);
  // The cost runs until the cell can be written, and some stores let that overlap with their own misses.
  store(timing, Timing{});
  std::atomic_thread_fence(std::memory_order_seq_cst);
  const auto nanoseconds = static_cast<std::uint32_t>(now_ns() - began);

  const Advice advised = advice[index].load(std::memory_order_relaxed);
  state = {advised.stores, static_cast<std::uint8_t>(advised.is_settled ? interval_when_settled : interval_on_trial)};
  store(timing, Timing{nanoseconds, index, used});
  return true;
}

void StoreJudge::record(const Timing& written, std::int64_t reading_ns, std::size_t size, StoreAdvice& advice) {
  if (choosers_.empty()) choosers_.assign(payload_classes, Chooser(kinds_of_stores, margin));
  Chooser& chooser = choosers_[written.payload_class];
  chooser.record(static_cast<int>(written.stores),
                 static_cast<float>(reading_ns + written.nanoseconds) / static_cast<float>(size));
  advice[written.payload_class].store({static_cast<Stores>(chooser.choice()), chooser.is_settled()},
                                      std::memory_order_relaxed);
}

}  // namespace halyard::btl::sm
