#include "mpi/coll/locality.h"

#include "mpi/coll/hierarchy/hosts.h"
#include "mpi/group/group.h"

namespace halyard::mpi::coll {
namespace {

bool is_on_one_host(const Comm& comm) {
  for (int rank = 0; rank < comm.size(); ++rank) {
    if (!pml::is_on_this_host(comm.local().group().peers()[rank])) return false;
  }
  return true;
}

}  // namespace

const Locality& discover_locality(Comm& comm) {
  auto locality = std::make_shared<Locality>();
  // Shared memory would pass over the conversion between typed and packed data, which even like ranks may need.
  if (!comm.is_inter() && comm.size() > 1 && !pml::job_is_mixed) {
    const Team team(comm, Form::blocking);
    if (is_on_one_host(comm)) {
      locality->site = shared::Site::open(team);
    } else {
      locality->hosts = hierarchy::Hosts::discover(team);
    }
  }
  return *(comm.locality() = std::move(locality));
}

}  // namespace halyard::mpi::coll
