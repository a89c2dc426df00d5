#include "runtime/param/files.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/text_file.h"
#include "runtime/words.h"

namespace halyard {
namespace {

void add_setting(ParameterFile& file, std::string_view name, std::string_view value, const Origin& origin) {
  check_parameter_name(name);
  file.settings.push_back({canonical_name(name), std::string(value), origin});
}

void read_assignment(ParameterFile& file, std::string_view line, const Origin& origin) {
  const std::size_t equals = line.find('=');
  if (equals == std::string_view::npos) throw Error("expected \"name = value\", not {}", quote(line));
  add_setting(file, trim(line.substr(0, equals)), trim(line.substr(equals + 1)), origin);
}

/// Reads "NAME", "NAME=VALUE" or "NAME = VALUE" at `next`, and moves past it.
std::string take_export(const std::vector<std::string>& words, std::size_t& next) {
  std::string item = words[next++];
  const auto more = [&] { return next < words.size() && !words[next].starts_with('-'); };
  if (more() && words[next].starts_with('=')) item += words[next++];
  if (more() && item.ends_with('=')) item += words[next++];
  return item;
}

void read_options(ParameterFile& file, const std::vector<std::string>& words, const Origin& origin) {
  const bool may_export = origin.source == Source::tune_file;
  for (std::size_t next = 0; next < words.size();) {
    const std::string& word = words[next++];
    const std::string option = lower_case(word.starts_with("--") ? word.substr(1) : word);
    if (option == "-mca" || option == "-gmca" || option == "-omca" || option == "-prtemca") {
      if (next + 2 > words.size()) throw Error("{} needs a name and a value", word);
      add_setting(file, words[next], words[next + 1], origin);
      next += 2;
    } else if (option == "-x" && may_export) {
      if (next == words.size()) throw Error("{} needs NAME or NAME=VALUE", word);
      file.exports.push_back(take_export(words, next));
    } else {
      throw Error("expected {}--mca NAME VALUE, not {}", may_export ? "-x NAME=VALUE or " : "", quote(word));
    }
  }
}

}  // namespace

std::string system_directory() {
  for (const char* variable : {"OPAL_SYSCONFDIR", moved_sysconfdir_variable}) {
    if (const char* moved = std::getenv(variable)) return moved;
  }
  return configured_sysconfdir;
}

void check_parameter_name(std::string_view name) {
  if (name.empty() || lower_case(name).find_first_not_of(name_letters) != std::string::npos) {
    throw Error("{} is not a parameter's name, which has only letters, digits and underscores", quote(name));
  }
}

ParameterFile read_parameter_file(const std::string& path, Source source) {
  ParameterFile file;
  const char* kind = source == Source::tune_file ? "tune file" : "parameter file";
  for_each_line(kind, path, Comments::between_words, [&](const TextLine& line) {
    const Origin origin{source, line.where()};
    if (line.text.starts_with('-')) {
      read_options(file, line.words(), origin);
    } else {
      read_assignment(file, line.text, origin);
    }
  });
  std::ranges::reverse(file.settings);
  return file;
}

}  // namespace halyard
