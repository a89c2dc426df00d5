// Chooses among the reductions, from what all ranks know alike.

#include "mpi/coll/shared/folds.h"
#include "mpi/coll/shared/pending.h"
#include "mpi/coll/shared/shared.h"
#include "mpi/coll/shared/split.h"

namespace halyard::mpi::coll::shared {
namespace {

// Bytes in all ranks' inputs, above which it pays to take more steps so that each rank reads less.
constexpr std::size_t most_read_in_allreduce = 32 * KiB;
constexpr std::size_t most_read_in_reduce = 256 * KiB;
constexpr std::size_t most_read_in_scan = 4 * KiB;
constexpr std::size_t longest_input_for_tree = 4 * KiB;

template <class Kind>
[[gnu::always_inline]] inline MPI_Request run_at(const Venue& venue, const auto&... arguments) {
  return run<Kind>(*venue.site, venue.comm, venue.form, arguments...);
}

bool suits_tree(const Site& site, const Operands& operands) {
  return site.has_tree() && static_cast<std::size_t>(packed_size(operands.input)) <= longest_input_for_tree &&
         (site.tree.keeps_order || operands.reduction.is_commutative());
}

/// Two ranks read as much either way.
bool is_long(const Site& site, const Operands& operands, std::size_t most_read) {
  return site.size() > 2 && static_cast<std::size_t>(packed_size(operands.input)) * site.size() > most_read;
}

}  // namespace

bool Venue::can_cut(const Reduction& reduction, const Data& input) const {
  const std::size_t members = site->size();
  // A piece is at least half of a member's part of the largest post, and takes two steps.
  constexpr std::size_t most_bytes = Area::largest_post / 2 * (Area::step_limit / 2);
  const auto size = static_cast<std::size_t>(packed_size(input));
  return size < most_bytes && size * members < most_bytes && unit_of(reduction) * members <= Area::largest_post;
}

[[gnu::flatten]] MPI_Request reduce(const Venue& venue, const Operands& operands, int root) {
  const Site& site = *venue.site;
  const Data result = site.rank() == root ? operands.output() : operands.input;
  const Data* const output = site.rank() == root ? &result : nullptr;
  // Sharing the work out adds to it, which is of no use where ranks take turns on the cores.
  const bool has_choice = site.size() > 2 && !site.is_crowded;
  if (suits_tree(site, operands)) return run_at<ByTree>(venue, operands.reduction, operands.input, output);
  if (has_choice && is_long(site, operands, most_read_in_reduce)) {
    return run_at<Split>(venue, operands.reduction, operands.input, output);
  }
  // A rank that has chosen otherwise would wait to hear from the root.
  const Flat::Posts posts = output == nullptr ? Flat::Posts::input
                            : has_choice      ? Flat::Posts::size
                                              : Flat::Posts::nothing;
  return run_at<Flat>(venue, operands.reduction, operands.input, output, site.everyone(), posts);
}

[[gnu::flatten]] MPI_Request allreduce(const Venue& venue, const Operands& operands) {
  const Site& site = *venue.site;
  const Data output = operands.output();
  if (suits_tree(site, operands)) return run_at<ByTree>(venue, operands.reduction, operands.input, &output);
  if (is_long(site, operands, most_read_in_allreduce)) {
    return run_at<Split>(venue, operands.reduction, operands.input, &output);
  }
  return run_at<Flat>(venue, operands.reduction, operands.input, &output, site.everyone(), Flat::Posts::input);
}

MPI_Request reduce_scatter(const Venue& venue, const Shares& shares) { return run_at<Split>(venue, shares); }

[[gnu::flatten]] MPI_Request scan(const Venue& venue, const Operands& operands, bool is_inclusive) {
  const Site& site = *venue.site;
  const auto sources = site.everyone().first(site.rank() + (is_inclusive ? 1 : 0));
  const Data result = sources.empty() ? operands.input : operands.output();
  const Data* const output = sources.empty() ? nullptr : &result;
  if (is_long(site, operands, most_read_in_scan)) {
    return run_at<Chain>(venue, operands.reduction, operands.input, output, is_inclusive);
  }
  const Flat::Posts posts = site.rank() == site.size() - 1 ? Flat::Posts::nothing : Flat::Posts::input;
  return run_at<Flat>(venue, operands.reduction, operands.input, output, sources, posts);
}

}  // namespace halyard::mpi::coll::shared
