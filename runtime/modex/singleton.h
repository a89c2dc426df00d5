#pragma once

#include <memory>

#include "runtime/modex/modex.h"

namespace halyard {

/// A job of one, for a program started without a launcher.
std::unique_ptr<Modex> make_singleton();

}  // namespace halyard
