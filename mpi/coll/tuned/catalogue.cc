#include "mpi/coll/tuned/catalogue.h"

#include <algorithm>

#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::mpi::coll::tuned {
namespace {

constexpr Takes segments{.segment = true};
constexpr Takes requests{.requests = true};

constexpr Algorithm allgather[] = {
    {Allgather::linear, "linear"},
    {Allgather::bruck, "bruck", {}, Needs::nothing, "bruck-k-fanout"},
    {Allgather::recursive_doubling, "recursive_doubling"},
    {Allgather::ring, "ring"},
    {Allgather::neighbor, "neighbor", {}, Needs::even_ranks},
    {Allgather::two_proc, "two_proc", {}, Needs::two_ranks},
    {Allgather::sparbit, "sparbit"},
    {Allgather::direct, "direct-messaging"},
};
constexpr Algorithm allgatherv[] = {
    {Allgatherv::linear, "default"},
    {Allgatherv::bruck, "bruck"},
    {Allgatherv::ring, "ring"},
    {Allgatherv::neighbor, "neighbor", {}, Needs::even_ranks},
    {Allgatherv::two_proc, "two_proc", {}, Needs::two_ranks},
    {Allgatherv::sparbit, "sparbit"},
    {Allgatherv::direct, "direct-messaging"},
};
constexpr Algorithm allreduce[] = {
    {Allreduce::linear, "basic_linear"},
    {Allreduce::nonoverlapping, "nonoverlapping"},
    {Allreduce::recursive_doubling, "recursive_doubling"},
    {Allreduce::ring, "ring", {}, Needs::commutative},
    {Allreduce::segmented_ring, "segmented_ring", segments, Needs::commutative},
    {Allreduce::rabenseifner, "rabenseifner"},
    {Allreduce::allgather, "allgather_reduce"},
};
constexpr Algorithm alltoall[] = {
    {Alltoall::linear, "linear", {}, Needs::separate_buffers},
    {Alltoall::pairwise, "pairwise"},
    {Alltoall::bruck, "modified_bruck"},
    {Alltoall::linear_sync, "linear_sync", requests, Needs::separate_buffers},
    {Alltoall::two_proc, "two_proc", {}, Needs::two_ranks},
};
constexpr Algorithm alltoallv[] = {
    {Alltoallv::linear, "basic_linear", {}, Needs::separate_buffers},
    {Alltoallv::pairwise, "pairwise"},
};
constexpr Algorithm barrier[] = {
    {Barrier::linear, "linear"},
    {Barrier::double_ring, "double_ring"},
    {Barrier::recursive_doubling, "recursive_doubling"},
    {Barrier::bruck, "bruck"},
    {Barrier::two_proc, "two_proc", {}, Needs::two_ranks},
    {Barrier::tree, "tree"},
};
constexpr Algorithm bcast[] = {
    {Bcast::linear, "basic_linear"},
    {Bcast::chain, "chain", {.fanout = true, .segment = true}},
    {Bcast::pipeline, "pipeline", segments},
    {Bcast::split_binary, "split_binary_tree", segments, Needs::like_hosts},
    {Bcast::binary, "binary_tree", segments},
    {Bcast::binomial, "binomial", segments},
    {Bcast::knomial, "knomial", {.fanout = true, .segment = true}},
    {Bcast::scatter_doubling, "scatter_allgather", {}, Needs::like_hosts},
    {Bcast::scatter_ring, "scatter_allgather_ring", {}, Needs::like_hosts},
};
constexpr Algorithm gather[] = {
    {Gather::linear, "basic_linear"},
    {Gather::binomial, "binomial"},
    {Gather::linear_sync, "linear_sync"},
};
constexpr Algorithm reduce[] = {
    {Reduce::linear, "linear"},
    {Reduce::chain, "chain", {.fanout = true, .segment = true, .requests = true}},
    {Reduce::pipeline, "pipeline", {.segment = true, .requests = true}},
    {Reduce::binary, "binary", {.segment = true, .requests = true}},
    {Reduce::binomial, "binomial", {.segment = true, .requests = true}},
    {Reduce::in_order_binary, "in-order_binary", {.segment = true, .requests = true}},
    {Reduce::rabenseifner, "rabenseifner"},
    {Reduce::knomial, "knomial", {.fanout = true, .segment = true, .requests = true}},
};
constexpr Algorithm reduce_scatter[] = {
    {ReduceScatter::nonoverlapping, "non-overlapping"},
    {ReduceScatter::recursive_halving, "recursive_halving", {}, Needs::commutative},
    {ReduceScatter::ring, "ring", {}, Needs::commutative},
    {ReduceScatter::butterfly, "butterfly"},
    {ReduceScatter::pairwise, "pairwise", {}, Needs::commutative},
};
constexpr Algorithm reduce_scatter_block[] = {
    {ReduceScatterBlock::linear, "basic_linear"},
    {ReduceScatterBlock::recursive_doubling, "recursive_doubling"},
    {ReduceScatterBlock::recursive_halving, "recursive_halving", {}, Needs::commutative},
    {ReduceScatterBlock::butterfly, "butterfly"},
    {ReduceScatterBlock::pairwise, "pairwise", {}, Needs::commutative},
};
constexpr Algorithm scan[] = {
    {Scan::linear, "linear"},
    {Scan::recursive_doubling, "recursive_doubling"},
};
constexpr Algorithm scatter[] = {
    {Scatter::linear, "basic_linear"},
    {Scatter::binomial, "binomial"},
    {Scatter::linear_nb, "linear_nb", requests},
};

constexpr CollectiveEntry entries[] = {
    {Collective::allgather, "allgather", allgather},
    {Collective::allgatherv, "allgatherv", allgatherv},
    {Collective::allreduce, "allreduce", allreduce},
    {Collective::alltoall, "alltoall", alltoall},
    {Collective::alltoallv, "alltoallv", alltoallv},
    {Collective::alltoallw, "alltoallw"},
    {Collective::barrier, "barrier", barrier},
    {Collective::bcast, "bcast", bcast},
    {Collective::exscan, "exscan", scan},
    {Collective::gather, "gather", gather},
    {Collective::gatherv, "gatherv"},
    {Collective::reduce, "reduce", reduce},
    {Collective::reduce_scatter, "reduce_scatter", reduce_scatter},
    {Collective::reduce_scatter_block, "reduce_scatter_block", reduce_scatter_block},
    {Collective::scan, "scan", scan},
    {Collective::scatter, "scatter", scatter},
    {Collective::scatterv, "scatterv"},
    {Collective::neighbor_allgather, "neighbor_allgather"},
    {Collective::neighbor_allgatherv, "neighbor_allgatherv"},
    {Collective::neighbor_alltoall, "neighbor_alltoall"},
    {Collective::neighbor_alltoallv, "neighbor_alltoallv"},
    {Collective::neighbor_alltoallw, "neighbor_alltoallw"},
};

static_assert(std::ranges::all_of(entries, [](const CollectiveEntry& entry) {
  const auto is_in_place = [&](const Algorithm& it) { return it.number == &it - entry.algorithms.data() + 1; };
  return static_cast<int>(entry.id) == &entry - entries && std::ranges::all_of(entry.algorithms, is_in_place);
}));

}  // namespace

std::span<const CollectiveEntry, collective_count> collectives() { return entries; }

int CollectiveEntry::number_of(std::string_view word) const {
  const std::string wanted = lower_case(trim(word));
  const auto number = parse_integer<int>(wanted);
  if (wanted == "ignore" || number == 0) return 0;
  std::vector<std::string> choices{"ignore (0)"};
  for (const Algorithm& it : algorithms) {
    if (number == it.number.number || wanted == it.name || (!wanted.empty() && wanted == it.other_name))
      return it.number;
    choices.push_back(format("{} ({})", it.name, it.number.number));
  }
  throw Error("{} has no algorithm {}", name, quote(word)).note("allowed: {}", join(choices));
}

}  // namespace halyard::mpi::coll::tuned
