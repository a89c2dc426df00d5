#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "launcher/host/events.h"

namespace halyard::launcher {

/// What is added to each line of the ranks' output.
struct LineStyle {
  bool tag = false;
  bool detailed = false;  ///< The tag also names the host and process.
  bool timestamp = false;
  bool xml = false;

  bool is_plain() const { return !tag && !timestamp && !xml; }
};

struct LineSource {
  int rank = 0;
  Stream stream = Stream::out;
  std::string_view host;
  int process_id = 0;
};

/// Dresses the text that goes to one destination.
class LineFormatter {
 public:
  explicit LineFormatter(LineStyle style) : style_(style) {}

  /// The result lasts until the next call, and no longer than `text`.
  std::string_view format(const LineSource& source, std::string_view text);

 private:
  void add_prefixed(const LineSource& source, std::string_view text);
  void add_elements(const LineSource& source, std::string_view text);

  LineStyle style_;
  std::string result_;
  std::optional<std::pair<int, Stream>> unfinished_;  ///< Whose line the destination is in the middle of.
};

const char* stream_name(Stream stream);

/// Text as XML character data. Bytes that XML cannot hold become U+FFFD.
std::string escape_xml(std::string_view text);

}  // namespace halyard::launcher
