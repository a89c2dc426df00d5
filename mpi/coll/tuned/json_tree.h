#pragma once

#include "mpi/coll/tuned/rules_formats.h"

namespace halyard::mpi::coll::tuned {

/// A JSON value that knows its line.
struct JsonNode {
  enum class Kind { scalar, object, array };

  Kind kind = Kind::scalar;
  int line = 0;
  std::string key = {};   ///< In an object.
  std::string text = {};  ///< Of a scalar, without quotes.
  std::vector<JsonNode> children = {};
};

/// Allows comments, and a comma before a closing bracket. Throws `BadLine`, also for a key that is given twice.
JsonNode parse_json(const std::vector<RulesLine>& lines);

}  // namespace halyard::mpi::coll::tuned
