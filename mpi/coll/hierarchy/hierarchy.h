#pragma once

// Collectives across hosts, in which one rank of each host, its leader, alone uses the network. What crosses the
// network keeps its datatype, so that unlike hosts convert it.

#include "mpi/coll/arguments.h"

namespace halyard::mpi::coll::hierarchy {

struct Hosts;

MPI_Request barrier(const Hosts& hosts, Comm& comm, Form form);
MPI_Request bcast(const Hosts& hosts, Comm& comm, Form form, const Data& data, int root);

/// An operation that does not commute needs each host's ranks to be consecutive.
bool can_reduce(const Hosts& hosts, const Reduction& reduction);
MPI_Request reduce(const Hosts& hosts, Comm& comm, Form form, const Operands& operands, int root);
MPI_Request allreduce(const Hosts& hosts, Comm& comm, Form form, const Operands& operands);

// The blocks are regular.
MPI_Request allgather(const Hosts& hosts, Comm& comm, Form form, const std::optional<Data>& own, const Blocks& blocks);
/// Going through the leaders saves messages but adds copies, so it is for short blocks.
bool suits_alltoall(const Hosts& hosts, Count block_bytes);
MPI_Request alltoall(const Hosts& hosts, Comm& comm, Form form, const Exchange& exchange);

}  // namespace halyard::mpi::coll::hierarchy
