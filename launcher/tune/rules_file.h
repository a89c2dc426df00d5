#pragma once

#include "launcher/tune/options.h"
#include "mpi/coll/tuned/rules.h"

namespace halyard::tune {

/// The output. Whatever is at its path stays as it is until a complete new file takes its place.
class RulesFile {
 public:
  /// Throws now if writing is bound to fail, or a file to update cannot be read.
  explicit RulesFile(const Options& options);

  /// Makes these the collective's rules for the communicators that `block` describes, and for no others.
  void set(tuned::Collective collective, const tuned::RuleBlock& block);
  void write() const;

  /// Absolute.
  const std::string& path() const { return path_; }

 private:
  std::string path_;
  tuned::Rules rules_;
};

/// Appends a rule, or lengthens the last one if that ends just before it with the same method.
void append_rule(std::vector<tuned::Rule>& rules, const tuned::Rule& rule);

}  // namespace halyard::tune
