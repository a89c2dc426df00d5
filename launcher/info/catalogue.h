#pragma once

#include <string>
#include <vector>

#include "runtime/param/param.h"

namespace halyard::info {

/// A parameter, and where it belongs.
struct Entry {
  const Parameter* parameter;
  std::string framework;
  /// "base" for a parameter of the whole framework.
  std::string component;
  /// False if the framework's selection leaves the component out.
  bool selected;

  const Parameter::Description& description() const { return parameter->description(); }
  std::string value() const;
  std::string default_value() const;
  std::string source() const;
  /// Open MPI's name for the type.
  std::string_view type() const;
  std::vector<std::string> synonyms() const;
};

/// Every parameter, by framework, component and name.
std::vector<Entry> catalogue();

/// One line of the summary.
struct Fact {
  std::string label;
  /// What comes before the value in a parsable line.
  std::string key;
  std::string value;
};

/// The version, the build and the paths.
std::vector<Fact> summary();

struct Report {
  std::vector<Fact> facts;
  /// One entry of each component to list.
  std::vector<Entry> components;
  std::vector<Entry> parameters;
};

}  // namespace halyard::info
