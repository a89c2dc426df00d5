#pragma once

#include <memory>

#include "runtime/modex/modex.h"

namespace halyard {

/// Joins the job of the PMIx server that the environment names.
std::unique_ptr<Modex> connect_to_pmix();

}  // namespace halyard
