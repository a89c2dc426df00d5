#include "runtime/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "runtime/owned.h"
#include "runtime/words.h"

namespace halyard {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string read_up_to_limit(const std::string& name, const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw system_error("read " + name);

  // A pipe has no size to check beforehand.
  std::string text;
  while (std::max<std::size_t>(status.st_size, text.size()) <= max_text_file_size) {
    char block[16 * KiB];
    const ssize_t count = ::read(file.get(), block, sizeof block);
    if (count == 0) return text;
    if (count > 0) {
      text.append(block, count);
    } else if (errno != EINTR) {
      throw system_error("read " + name);
    }
  }
  throw Error("{} is larger than the limit of {} MiB", name, max_text_file_size / MiB);
}

std::string_view take_line(std::string_view& text) {
  const auto end = std::find_if(text.begin(), text.end(), [](char letter) { return letter == '\n' || letter == '\r'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

/// Text that was copied from a web page or a mail has no-break spaces where its reader saw blanks.
std::string with_plain_spaces(std::string text) {
  constexpr std::string_view no_break_space = "\xC2\xA0";
  std::size_t kept = 0;
  for (std::size_t next = 0; next < text.size(); ++next) {
    const bool found = std::string_view(text).substr(next).starts_with(no_break_space);
    text[kept++] = found ? ' ' : text[next];
    next += found;
  }
  text.resize(kept);
  return text;
}

std::string_view without_comment(std::string_view line, Comments comments) {
  if (comments == Comments::anywhere) return line.substr(0, line.find('#'));
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '#' && (i == 0 || blanks.find(line[i - 1]) != std::string_view::npos)) return line.substr(0, i);
    if (line[i] != '"' && line[i] != '\'') continue;
    if (const std::size_t close = line.find(line[i], i + 1); close != std::string_view::npos) i = close;
  }
  return line;
}

}  // namespace

std::string TextLine::where() const { return format("{}:{}", path, number); }

std::vector<std::string> TextLine::words() const {
  auto found = split_quoted(text);
  if (!found) throw Error("a quote is not closed in {}", quote(text));
  return std::move(*found);
}

std::string read_text_file(std::string_view kind, const std::string& path) {
  const std::string name = format("{} {}", kind, path);
  std::string text = read_up_to_limit(name, path);
  if (text.find('\0') != std::string::npos) {
    throw Error("{} is not plain text: it holds NUL bytes", name).note("if it is UTF-16, save it as UTF-8");
  }
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

void for_each_line(std::string_view kind, const std::string& path, Comments comments,
                   FunctionRef<void(const TextLine&)> visit) {
  const std::string contents = with_plain_spaces(read_text_file(kind, path));
  TextLine line{.text = {}, .path = path};
  try {
    for (std::string_view rest = contents; !rest.empty();) {
      ++line.number;
      const std::string_view whole = take_line(rest);
      if (whole.size() > max_line_length) throw Error("the line is longer than the limit of {} bytes", max_line_length);
      line.text = trim(without_comment(whole, comments));
      if (!line.text.empty()) visit(line);
    }
  } catch (const Error& error) {
    throw Error("{} {}: {}", kind, line.where(), error.what());
  }
}

}  // namespace halyard
