#pragma once

#include <string>
#include <string_view>

#include "runtime/bytes.h"
#include "runtime/function_ref.h"

namespace halyard::launcher {

/// Holds back the unfinished line at the end of a stream, so that lines from different ranks do not mix.
class LineBuffer {
 public:
  using Deliver = FunctionRef<void(std::string_view)>;
  /// A longer line is passed on in pieces. This bounds the launcher's memory per stream.
  static constexpr std::size_t longest_line = 2 * MiB;

  void add(std::string_view text, Deliver deliver) {
    const std::size_t whole = text.rfind('\n') + 1;
    if (whole > 0 && held_.empty()) {
      deliver(text.substr(0, whole));
    } else if (whole > 0) {
      held_ += text.substr(0, whole);
      flush(deliver);
    }
    held_ += text.substr(whole);
    if (held_.size() > longest_line) flush(deliver);
  }

  void flush(Deliver deliver) {
    if (!held_.empty()) deliver(held_);
    held_.clear();
  }

  std::size_t held() const { return held_.size(); }

 private:
  std::string held_;
};

}  // namespace halyard::launcher
