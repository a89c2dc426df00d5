#pragma once

#include <cstring>

#include "mpi/api/types.h"
#include "transport/pml/operation.h"

namespace halyard::mpi {

static_assert(pml::any_source == MPI_ANY_SOURCE && pml::any_tag == MPI_ANY_TAG);

// A status's private words hold the message's size in bytes (two words), then whether it was cancelled.
inline constexpr int cancelled_word = 2;

inline Count status_bytes(const MPI_Status& status) {
  Count bytes = 0;
  std::memcpy(&bytes, status.MPI_internal, sizeof bytes);
  return bytes;
}

inline void set_status_bytes(MPI_Status& status, Count bytes) {
  std::memcpy(status.MPI_internal, &bytes, sizeof bytes);
}

/// Leaves MPI_ERROR alone, as the standard asks.
inline void fill_status(MPI_Status* status, const pml::Outcome& outcome, bool cancelled = false) {
  if (status == MPI_STATUS_IGNORE) return;
  status->MPI_SOURCE = outcome.source;
  status->MPI_TAG = outcome.tag;
  set_status_bytes(*status, static_cast<Count>(outcome.received));
  status->MPI_internal[cancelled_word] = cancelled ? 1 : 0;
}

}  // namespace halyard::mpi
