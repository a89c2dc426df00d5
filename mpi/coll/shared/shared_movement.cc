#include "mpi/api/mpi_error.h"
#include "mpi/coll/shared/movement.h"
#include "mpi/coll/shared/pending.h"
#include "mpi/coll/shared/shared.h"

namespace halyard::mpi::coll::shared {
namespace {

/// A leader posts when its group has, and all wait for the leaders.
class Barrier : public Call {
 public:
  explicit Barrier(Site& site) : Call(site) {}

  bool advance() {
    const auto ignore = [](int /*member*/, const Area::Post& /*post*/) {};
    if (next_post_ != never) {
      if (!have_posted(site_.tree.group, 0, ignore) || !try_post_bytes(area_, 0, 0, nullptr, 0)) return false;
      next_post_ = never;
    }
    return have_posted(site_.tree.leaders, 0, ignore);
  }
};

std::span<const int> only(const Venue& venue, int member) { return venue.site->everyone().subspan(member, 1); }

template <Contents contents>
[[gnu::always_inline]] inline MPI_Request move(const Venue& venue, const Part& part) {
  return run<Movement<contents>>(*venue.site, venue.comm, venue.form, part);
}

MPI_Request move_blocks(const Venue& venue, const Part& part, bool blocks_vary) {
  return blocks_vary ? move<Contents::varying_blocks>(venue, part) : move<Contents::equal_blocks>(venue, part);
}

}  // namespace

void throw_too_long(std::size_t bytes) {
  throw MpiError(MPI_ERR_COUNT,
                 "this rank would send {} bytes, and one collective on shared memory carries under 1 TiB", bytes)
      .note("make several calls, or pass --mca coll_shared_enable 0");
}

[[gnu::flatten]] MPI_Request barrier(const Venue& venue) { return run<Barrier>(*venue.site, venue.comm, venue.form); }

[[gnu::flatten]] MPI_Request bcast(const Venue& venue, const Data& data, int root) {
  const Blocks block = Blocks::repeated(data);
  if (venue.site->rank() == root) return move<Contents::common>(venue, {.sent = &block, .posts = true});
  return move<Contents::common>(venue, {.received = &block, .sources = only(venue, root), .allows_short = true});
}

[[gnu::flatten]] MPI_Request gather(const Venue& venue, const Fan& fan) {
  const Blocks block = Blocks::repeated(fan.own ? *fan.own : fan.block());
  if (!fan.blocks) return move<Contents::common>(venue, {.sent = &block, .posts = true});
  return move<Contents::common>(venue, {.sent = &block,
                                        .received = &*fan.blocks,
                                        .sources = venue.site->everyone(),
                                        .copies_own = fan.own.has_value(),
                                        .allows_short = true});
}

[[gnu::flatten]] MPI_Request scatter(const Venue& venue, const Fan& fan, bool blocks_vary) {
  const Blocks block = Blocks::repeated(fan.own ? *fan.own : fan.block());
  if (!fan.blocks)
    return move_blocks(venue, {.received = &block, .sources = only(venue, fan.root), .allows_short = true},
                       blocks_vary);
  const Part part{
      .sent = &*fan.blocks, .received = &block, .posts = true, .copies_own = fan.own.has_value(), .allows_short = true};
  return move_blocks(venue, part, blocks_vary);
}

[[gnu::flatten]] MPI_Request allgather(const Venue& venue, const std::optional<Data>& own, const Blocks& blocks) {
  const Blocks block = Blocks::repeated(own ? *own : blocks[venue.site->rank()]);
  return move<Contents::common>(venue, {.sent = &block,
                                        .received = &blocks,
                                        .sources = venue.site->everyone(),
                                        .posts = true,
                                        .copies_own = own.has_value()});
}

[[gnu::flatten]] MPI_Request alltoall(const Venue& venue, const Exchange& exchange) {
  const Part part{.sent = &exchange.sent,
                  .received = &exchange.received,
                  .sources = venue.site->everyone(),
                  .posts = true,
                  .copies_own = true};
  return move_blocks(venue, part, !exchange.received.is_regular());
}

}  // namespace halyard::mpi::coll::shared
