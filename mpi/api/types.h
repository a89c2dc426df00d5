#pragma once

// The vocabulary in which the generated entry points call the core.

#include <mpi.h>

#include <cstdint>
#include <span>
#include <string_view>

#include "mpi/api/callbacks.h"
#include "mpi/api/handles.h"

namespace halyard::mpi {

using Count = std::int64_t;
using RankRange = int[3];

struct Data;
struct UncheckedData;

enum class Form { blocking, nonblocking, persistent };
/// Whether the large-count form of a function was called.
enum class Width { normal, large };
enum class SendMode { standard, synchronous, buffered };

/// A caller's array of counts or displacements, which is of `int` or, in large-count forms, 64 bits wide.
class Integers {
 public:
  explicit Integers(std::span<const int> values) : values_(values.data()), size_(values.size()) {}
  explicit Integers(std::span<const Count> values) : values_(values.data()), size_(values.size()), wide_(true) {}
  /// Of a length that the core knows better; `size()` is 0.
  explicit Integers(const int* values) : values_(values) {}
  explicit Integers(const Count* values) : values_(values), wide_(true) {}

  Count operator[](std::size_t index) const {
    return wide_ ? static_cast<const Count*>(values_)[index] : static_cast<const int*>(values_)[index];
  }
  std::size_t size() const { return size_; }
  bool is_null() const { return values_ == nullptr; }

 private:
  const void* values_;
  std::size_t size_ = 0;
  bool wide_ = false;
};

/// Copies as much of `text` as fits with a final NUL, and returns that length.
inline int copy_string(std::string_view text, std::span<char> to) {
  if (to.empty()) return 0;
  const std::size_t length = text.copy(to.data(), to.size() - 1);
  to[length] = '\0';
  return static_cast<int>(length);
}

}  // namespace halyard::mpi
