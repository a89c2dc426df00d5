#pragma once

#include <string>
#include <vector>

#include "mpi/coll/tuned/catalogue.h"
#include "runtime/bytes.h"

namespace halyard::tune {

namespace tuned = mpi::coll::tuned;

struct Options {
  std::string output = "halyard-rules.json";
  bool updates = false;
  std::int64_t seconds = 60;
  std::int64_t max_size = 4 * MiB;
  std::vector<tuned::Collective> collectives;
  bool wants_help = false;
};

extern const char* const usage;

Options read_options(int argc, char** argv);

}  // namespace halyard::tune
