#include "contrib/bench/program/collective_calls.h"

#include <algorithm>
#include <string_view>

namespace halyard::bench {
namespace {

#define CALL(Name, name, ...)                                                                    \
  []([[maybe_unused]] Operands& o, MPI_Request* request) {                                       \
    return request == nullptr ? MPI_##Name(__VA_ARGS__ __VA_OPT__(, ) MPI_COMM_WORLD)            \
                              : MPI_I##name(__VA_ARGS__ __VA_OPT__(, ) MPI_COMM_WORLD, request); \
  }
#define COLLECTIVE(Name, name, flow, blocks, ...) \
  Collective { #name, Flow::flow, blocks, CALL(Name, name, __VA_ARGS__) }

#define EQUAL(side) o.side.values.data(), o.side.count, MPI_DOUBLE
#define VARYING(side) o.side.values.data(), o.side.counts.data(), o.side.displacements.data(), MPI_DOUBLE
#define TYPED(side) o.side.values.data(), o.side.counts.data(), o.side.byte_displacements.data(), o.types.data()
#define SUM(count) o.sent.values.data(), o.received.values.data(), count, MPI_DOUBLE, MPI_SUM

const Collective kCollectives[] = {
    COLLECTIVE(Barrier, barrier, none, kSingle),
    COLLECTIVE(Bcast, bcast, from_root, kSingle, (o.rank == 0 ? o.sent : o.received).values.data(), o.sent.count,
               MPI_DOUBLE, 0),
    COLLECTIVE(Gather, gather, to_root, kKeepsEach, EQUAL(sent), EQUAL(received), 0),
    COLLECTIVE(Gatherv, gatherv, to_root, kKeepsEach | kVarying, EQUAL(sent), VARYING(received), 0),
    COLLECTIVE(Scatter, scatter, from_root, kSendsEach, EQUAL(sent), EQUAL(received), 0),
    COLLECTIVE(Scatterv, scatterv, from_root, kSendsEach | kVarying, VARYING(sent), EQUAL(received), 0),
    COLLECTIVE(Allgather, allgather, from_all, kKeepsEach, EQUAL(sent), EQUAL(received)),
    COLLECTIVE(Allgatherv, allgatherv, from_all, kKeepsEach | kVarying, EQUAL(sent), VARYING(received)),
    COLLECTIVE(Alltoall, alltoall, from_all, kSendsEach | kKeepsEach, EQUAL(sent), EQUAL(received)),
    COLLECTIVE(Alltoallv, alltoallv, from_all, kSendsEach | kKeepsEach | kVarying, VARYING(sent), VARYING(received)),
    COLLECTIVE(Alltoallw, alltoallw, from_all, kSendsEach | kKeepsEach | kVarying, TYPED(sent), TYPED(received)),
    COLLECTIVE(Reduce, reduce, to_root, kSingle, SUM(o.sent.count), 0),
    COLLECTIVE(Allreduce, allreduce, from_all, kSingle, SUM(o.sent.count)),
    COLLECTIVE(Reduce_scatter, reduce_scatter, from_all, kSendsEach | kVarying, SUM(o.sent.counts.data())),
    COLLECTIVE(Reduce_scatter_block, reduce_scatter_block, from_all, kSendsEach, SUM(o.sent.count)),
    COLLECTIVE(Scan, scan, from_lower_and_self, kSingle, SUM(o.sent.count)),
    COLLECTIVE(Exscan, exscan, from_lower, kSingle, SUM(o.sent.count)),
};

}  // namespace

const Collective& collective_named(const char* name) {
  return *std::find_if(std::begin(kCollectives), std::end(kCollectives),
                       [&](const Collective& one) { return std::string_view{one.name} == name; });
}

}  // namespace halyard::bench
