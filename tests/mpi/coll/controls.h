#pragma once

// MPI_T, as far as steering and watching collectives needs it.

#include <cstdint>
#include <functional>
#include <string>

#include "tests/mpi/coll/patterns.h"

namespace halyard::test {

/// Writes a control variable, and returns whether there is one of that name.
bool write_control(const std::string& name, int value);

int algorithm_used(const std::string& collective);
/// How many messages this rank sends during `call`.
int messages_sent_by(const std::function<void()>& call);

/// Forces an algorithm by its parameter, while it lives.
class Forced {
 public:
  Forced(const std::string& collective, int algorithm, const Settings& settings = {});
  Forced(const Forced&) = delete;
  ~Forced();

 private:
  void write(int algorithm, const Settings& settings) const;

  std::string parameter_;
};

}  // namespace halyard::test
