#pragma once

#include <map>
#include <string>
#include <string_view>

#include "launcher/host/plan.h"

namespace halyard::launcher {

class Environment {
 public:
  static Environment of_this_process();

  /// Empty if unset.
  std::string get(const std::string& name) const;
  void set(const std::string& name, std::string_view value) { variables_[name] = value; }
  void set(const std::string& name, std::size_t number) { set(name, std::to_string(number)); }
  /// Takes NAME=value.
  void assign(std::string_view assignment);
  /// Puts `folder` at the front of a search path.
  void prepend(const std::string& name, const std::string& folder);
  Words assignments() const;

 private:
  std::map<std::string, std::string> variables_;
};

/// What all of a program's ranks on this host start with.
Environment program_environment(const HostPlan& plan, const Program& program);

/// Adds what tells the ranks apart.
Environment rank_environment(Environment environment, const HostPlan& plan, std::size_t local_rank);

}  // namespace halyard::launcher
