#pragma once

#include <array>
#include <cstdint>

#include "transport/pml/matcher.h"

namespace halyard::pml {

/// Each process numbers its own contexts, and senders use the receiver's number, so no agreement is needed: the makers
/// of a communicator only tell each other their numbers.
///
/// From the lowest bit: the lane, a place in the table of contexts, and how often that place has been used before,
/// which keeps a message that nobody received from turning up on a later communicator.
using ContextId = std::uint32_t;

/// A communicator's collectives are matched apart from the application's messages.
enum class Lane : std::uint32_t { application, collective };

constexpr ContextId in_lane(ContextId id, Lane lane) { return id + static_cast<ContextId>(lane); }

/// The receiving side of a communicator. The first two that a process makes get the same ids in every process.
class Context : Pinned {
 public:
  Context();
  /// Discards the messages that nobody has received. No receive may be waiting.
  ~Context();

  ContextId id() const { return id_; }
  Matcher& matcher(Lane lane) { return matchers_[static_cast<int>(lane)]; }

  /// Null if that context is gone.
  static Matcher* find(ContextId in_lane) {
    const std::uint32_t place = place_of(in_lane);
    Context* const context = place < table_size_ ? table_[place] : nullptr;
    return context != nullptr && context->id_ == (in_lane & ~1U) ? &context->matchers_[in_lane & 1U] : nullptr;
  }

 private:
  static constexpr int place_bits = 22;
  static std::uint32_t place_of(ContextId id) { return id >> 1U & ((1U << place_bits) - 1); }

  static inline constinit Context** table_ = nullptr;
  static inline constinit std::uint32_t table_size_ = 0;

  ContextId id_;
  std::array<Matcher, 2> matchers_;
};

}  // namespace halyard::pml
