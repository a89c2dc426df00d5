#pragma once

// Which faster ways than plain messages a communicator's collectives have, from where its ranks lie. Its first blocking
// collective finds that out, by messages. A nonblocking one must not wait for that, and until then has no such way.

#include "mpi/coll/hierarchy/hierarchy.h"
#include "mpi/coll/shared/shared.h"

namespace halyard::mpi::coll {

/// At most one is set, and the same at all ranks.
struct Locality {
  std::shared_ptr<shared::Site> site;
  std::shared_ptr<const hierarchy::Hosts> hosts;
};

/// Collective.
const Locality& discover_locality(Comm& comm);

/// The ways that are open to one call.
struct Ways {
  [[gnu::always_inline]] Ways(Comm& comm, Form form, bool is_steered = false) : shared{nullptr, comm, form} {
    const Locality* locality = comm.locality().get();
    if (is_steered || (locality == nullptr && form != Form::blocking)) return;
    if (locality == nullptr) [[unlikely]]
      locality = &discover_locality(comm);
    if (form != Form::persistent) shared.site = locality->site.get();
    hosts = locality->hosts.get();
  }

  shared::Venue shared;
  const hierarchy::Hosts* hosts = nullptr;
};

}  // namespace halyard::mpi::coll
