#pragma once

// The two ends of one numbered stream of fragments.

#include <deque>
#include <map>
#include <memory>

#include "runtime/function_ref.h"
#include "transport/btl/btl.h"

namespace halyard::pml::network {

/// A fragment that outlives the call that brought it.
class Copy {
 public:
  Copy() = default;
  Copy(Bytes header, const btl::Payload& payload);

  Bytes header() const { return {bytes_.get(), header_size_}; }
  Bytes payload() const { return {bytes_.get() + header_size_, payload_size_}; }
  layout::Buffer payload_buffer() const { return layout::Buffer::of(payload().data(), payload_size_); }

 private:
  std::unique_ptr<std::byte[]> bytes_;
  std::size_t header_size_ = 0;
  std::size_t payload_size_ = 0;
};

/// About the memory that a copy takes.
constexpr std::size_t weight_of(std::size_t payload) { return payload + 160; }

/// Numbers fragments, and keeps them until they are acknowledged.
class Outbox {
 public:
  static constexpr int unsent = -1;

  struct Kept {
    Copy fragment;
    btl::Order after;
    int rail;  ///< `unsent` while it waits to be sent again.
  };

  std::uint64_t next_number() const { return next_; }
  bool is_acknowledged() const { return acknowledged_ == next_; }
  std::size_t weight() const { return weight_; }
  bool has_unsent() const { return unsent_ != 0; }

  /// A stream does one of these for all of its fragments.
  void count_sent() { ++next_; }
  void keep(Kept sent);

  /// Whether that is news.
  bool acknowledge(std::uint32_t below) {
    return below != static_cast<std::uint32_t>(acknowledged_) && drop_below(below);
  }
  void repeat_oldest();
  void repeat_those_on(int rail);
  /// Offers the unsent ones, oldest first, until `send` answers `unsent` in place of a rail. Whether any went.
  bool send_unsent(FunctionRef<int(std::uint64_t number, const Kept&)> send);

 private:
  bool drop_below(std::uint32_t below);
  void repeat(std::size_t index);

  std::deque<Kept> kept_;  ///< From number `acknowledged_` on.
  std::uint64_t acknowledged_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t first_unsent_ = 0;  ///< None before this is.
  std::size_t unsent_ = 0;
  std::size_t weight_ = 0;
};

/// Delivers each fragment once, however often and in whatever order it arrives.
class Inbox {
 public:
  using Deliver = FunctionRef<void(Bytes header, Bytes payload)>;

  std::uint64_t expected() const { return expected_; }
  /// False for a repeat.
  bool accept(std::uint32_t number, Bytes header, Bytes payload, bool in_order, const auto& deliver) {
    if (number != static_cast<std::uint32_t>(expected_) || !early_.empty()) [[unlikely]]
      return sort_in(number, header, payload, in_order, deliver);
    ++expected_;
    deliver(header, payload);
    return true;
  }

 private:
  bool sort_in(std::uint32_t number, Bytes header, Bytes payload, bool in_order, Deliver deliver);

  std::uint64_t expected_ = 0;
  std::map<std::uint64_t, Copy> early_;  ///< Where order does not matter, empty copies of what has been delivered.
};

}  // namespace halyard::pml::network
