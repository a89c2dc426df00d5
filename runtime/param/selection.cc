#include "runtime/param/selection.h"

#include <algorithm>

#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard {

std::string canonical_component(std::string_view name) {
  std::string lower = lower_case(name);
  return lower == "vader" ? "sm" : lower;
}

Selection::Selection(std::string_view text) {
  text = trim(text);
  excludes_ = text.starts_with('^');
  for (std::string_view piece : split(text, ",")) {
    // "^a,^b" can only mean "^a,b", whereas "a,^b" is ambiguous.
    if (excludes_ && piece.starts_with('^')) piece = trim(piece.substr(1));
    const std::string name = canonical_component(piece);
    if (name.find_first_not_of(name_letters) != std::string::npos) {
      throw Error("{} is not a component's name", quote(piece));
    }
    if (!name.empty()) names_.push_back(name);
  }
}

bool Selection::allows(std::string_view component) const {
  return names_.empty() || excludes_ != (std::ranges::find(names_, canonical_component(component)) != names_.end());
}

std::string Selection::text() const { return (excludes_ ? "^" : "") + join(names_, ","); }

}  // namespace halyard
