#pragma once

#include <memory>

#include "runtime/modex/modex.h"

namespace halyard {

/// Joins the job of the PMI2 server whose socket is PMI_FD. Throws if Halyard was built without libpmi2.
std::unique_ptr<Modex> connect_to_pmi2();

}  // namespace halyard
