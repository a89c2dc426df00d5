#pragma once

#include "transport/layout/buffer.h"
#include "transport/layout/piece.h"
#include "transport/layout/signature.h"

namespace halyard::layout {

class Repetition;
class Sketch;

class Layout {
 public:
  /// Elements lie `extent` bytes apart.
  Layout(const Piece& element, std::int64_t extent, Signature signature);

  /// Up to how many elements are one run of bytes: 0, 1 or any number.
  std::int64_t contiguous_count() const { return contiguous_count_; }
  const Signature& signature() const { return signature_; }
  /// Null if any number of elements are contiguous.
  const Repetition* elements() const { return elements_.get(); }

 private:
  friend class Sketch;

  std::int64_t contiguous_count_ = INT64_MAX;
  std::shared_ptr<const Repetition> elements_;
  Signature signature_;
  mutable std::shared_ptr<const Sketch> sketch_;  ///< Made on first use, under the library lock.
};

}  // namespace halyard::layout
