#pragma once

#include <memory>
#include <vector>

#include "runtime/representation.h"
#include "transport/layout/buffer.h"
#include "transport/layout/signature.h"

namespace halyard::layout {

/// What a sender in a job of unlike hosts says about a message, so that MPI_PACKED can stand at either end: whether the
/// bytes are packed data, and otherwise the widths of their words, which a receive of MPI_PACKED has no other way to
/// know. Its bytes are the same on every host.
class Sketch {
 public:
  /// If the width of word changes more often than this before a datatype repeats, the sketch leaves the words unknown.
  static constexpr std::size_t most_runs = 4096;

  Sketch(const Signature& sent, Representation sender);
  explicit Sketch(std::vector<std::byte> bytes) : bytes_(std::move(bytes)) {}
  /// For this host. It is made once for each layout.
  static std::shared_ptr<const Sketch> of(const Buffer& sent);

  Bytes bytes() const { return bytes_; }
  bool operator==(const Sketch&) const = default;

  /// Converts the first `size` bytes that have been received from that sender: to this host's representation or, if
  /// they were received as MPI_PACKED, to the canonical one. False if that takes words that are unknown.
  [[nodiscard]] bool convert(Representation sender, const Buffer& received, std::size_t size) const;

 private:
  std::vector<std::byte> bytes_;
};

}  // namespace halyard::layout
