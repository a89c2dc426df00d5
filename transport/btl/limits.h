#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "runtime/param/param.h"

namespace halyard::btl {

/// The sizes, in bytes, that steer the PML's protocols on one route.
struct Limits {
  std::size_t eager;            ///< Of a message sent with no handshake, header included.
  std::size_t rendezvous_head;  ///< Of the payload that a longer message sends ahead of its handshake.
  std::size_t fragment;         ///< Of one fragment's payload.
  /// A longer message goes in several fragments, so that the receiver copies out while the sender copies in.
  std::size_t pipeline_from;
};

/// The three parameters that every BTL has, as `btl_NAME_...`.
class LimitParams {
 public:
  LimitParams(std::string_view btl, const Limits& defaults);

  Limits get() const { return {eager_.get(), rendezvous_head_.get(), fragment_.get(), pipeline_from_}; }
  void on_change(const std::function<void()>& callback, std::vector<Watch>& watches) const;

 private:
  Param<std::size_t> eager_;
  Param<std::size_t> rendezvous_head_;
  Param<std::size_t> fragment_;
  std::size_t pipeline_from_;
};

}  // namespace halyard::btl
