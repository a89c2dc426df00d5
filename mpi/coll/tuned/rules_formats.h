#pragma once

// The readers behind `read_rules`.

#include "mpi/coll/tuned/rules.h"
#include "runtime/error.h"

namespace halyard::mpi::coll::tuned {

/// A line that says something, without its `#` comment.
struct RulesLine {
  int number;
  std::string text;
};

/// What is wrong with a rules file, and where.
struct BadLine : Error {
  BadLine(int number, Error error) : Error(std::move(error)), line(number) {}

  int line;
};

/// Runs `read`, and puts any failure down to the line.
auto on_line(int line, const auto& read) {
  try {
    return read();
  } catch (const Error& error) {
    throw BadLine(line, error);
  }
}

// Both take at least one line, and throw `BadLine`.
Rules read_classic_rules(const std::vector<RulesLine>& lines);
Rules read_json_rules(const std::vector<RulesLine>& lines);

}  // namespace halyard::mpi::coll::tuned
