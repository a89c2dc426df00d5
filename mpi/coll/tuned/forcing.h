#pragma once

// The parameters `coll_tuned_<name>_algorithm`, and those that hold their algorithms' settings.

#include <functional>
#include <string>
#include <vector>

#include "mpi/coll/tuned/catalogue.h"
#include "runtime/param/param.h"

namespace halyard::mpi::coll::tuned {

/// The name of the parameter, and of the info key.
std::string forcing_name(const CollectiveEntry& collective);

/// 0 if the parameter forces none.
int forced_algorithm(Collective collective);

/// The algorithm, with the settings that the parameters give it.
Method with_forced_settings(Collective collective, int algorithm);

/// Calls back whenever another algorithm is forced.
[[nodiscard]] std::vector<Watch> on_forcing(const std::function<void()>& callback);

}  // namespace halyard::mpi::coll::tuned
