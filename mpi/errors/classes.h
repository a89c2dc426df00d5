#pragma once

#include <optional>
#include <string>

namespace halyard::mpi {

/// As in "invalid rank (MPI_ERR_RANK)". Empty unless the standard defines the class.
std::optional<std::string> describe_standard_class(int error_class);

}  // namespace halyard::mpi
