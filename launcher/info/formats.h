#pragma once

#include <string>

#include "launcher/info/catalogue.h"

namespace halyard::info {

// The first two keep Open MPI's line formats, which scripts search.
std::string readable(const Report& report);
std::string parsable(const Report& report);
std::string json(const Report& report);
/// The manual's tables. They show defaults, whatever the values are now.
std::string markdown(const Report& report);

}  // namespace halyard::info
