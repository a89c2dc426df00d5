#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace halyard {

/// Which components of a framework may be used: all (empty), only some (`a,b`), or all but some (`^a,b`).
class Selection {
 public:
  Selection() = default;
  /// Throws if the text is not such a list.
  explicit Selection(std::string_view text);
  Selection(const char* text) : Selection(std::string_view(text)) {}

  bool allows(std::string_view component) const;
  bool excludes() const { return excludes_; }
  /// In the order given, in lower case, with `vader` read as `sm`.
  const std::vector<std::string>& names() const { return names_; }
  std::string text() const;

 private:
  bool excludes_ = false;
  std::vector<std::string> names_;
};

/// The name that Halyard uses for a component.
std::string canonical_component(std::string_view name);

}  // namespace halyard
