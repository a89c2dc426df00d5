#pragma once

// Chooses the stores for a ring by measurement. Now and then the writer times its copy and says so in the fragment. The
// reader adds the time of its own copy, and advises the writer.

#include <array>
#include <atomic>
#include <vector>

#include "transport/btl/chooser.h"
#include "transport/btl/sm/stores.h"

namespace halyard::btl::sm {

/// Payloads of like size and contiguity share a choice.
inline constexpr int payload_classes = 8;

struct alignas(2) Advice {
  Stores stores{};
  bool is_settled = false;  ///< Until it is, timings are wanted often.
};
using StoreAdvice = std::array<std::atomic<Advice>, payload_classes>;

struct Timing {
  std::uint32_t nanoseconds;
  std::uint8_t payload_class;
  Stores stores;
};

/// The writer's side.
class StoreSelector {
 public:
  StoreSelector();
  /// Whether it has left a `Timing` at `timing`, which may be null.
  bool write(const Payload& payload, std::byte* to, const StoreAdvice& advice, std::byte* timing);

 private:
  struct Class {
    Stores stores{};
    std::uint8_t until_timing = 0;
  };

  std::array<Class, payload_classes> classes_;
  bool measures_;
};

/// The reader's side.
class StoreJudge {
 public:
  void record(const Timing& written, std::int64_t reading_ns, std::size_t size, StoreAdvice& advice);

 private:
  std::vector<Chooser> choosers_;  ///< By payload class; made on first use.
};

}  // namespace halyard::btl::sm
