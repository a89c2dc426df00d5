#pragma once

#include "transport/pml/pml.h"

namespace halyard::mpi {

/// Sends from a copy, if it cannot send at once. Throws if the attached buffer has no room for the message.
void send_buffered(const pml::Address& to, const layout::Buffer& buffer);

}  // namespace halyard::mpi
