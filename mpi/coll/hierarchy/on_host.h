#pragma once

#include <exception>

#include "mpi/api/mpi_error.h"
#include "mpi/coll/hierarchy/hosts.h"
#include "mpi/coll/immediate.h"
#include "mpi/coll/shared/shared.h"
#include "mpi/coll/within.h"
#include "mpi/errors/errhandler.h"

namespace halyard::mpi::coll::hierarchy {

/// The steps of a call that stay among one host's ranks, which it numbers from 0. Each is over before the next step of
/// any kind. A blocking call takes them on shared memory. Others use messages, since ranks would come to the steps of
/// several calls in different orders.
template <class Executor>
class OnHost {
 public:
  OnHost(Executor& executor, const Team& all, const Hosts& hosts)
      : executor_(executor),
        team_(all.part(hosts.ranks_on(hosts.host_of[all.rank()]))),
        venue_{std::is_same_v<Executor, Immediate> ? hosts.site.get() : nullptr, all.comm(), Form::blocking} {}

  int rank() const { return team_.rank(); }
  int size() const { return team_.size(); }

  void bcast(const Data& data, int root) {
    step(
        true, [&] { shared::bcast(venue_, data, root); }, [&] { bcast_within(executor_, team_, data, root); });
  }
  void reduce(const Operands& operands, int root) {
    step(
        venue_.can_reduce(operands.reduction, operands.input), [&] { shared::reduce(venue_, operands, root); },
        [&] { reduce_within(executor_, team_, operands, root); });
  }
  /// To rank 0, where alone `first` counts: the first of the blocks.
  void gather(const Data& own, const Data& first) {
    const Fan fan = fan_for(own, first);
    step(
        true, [&] { shared::gather(venue_, fan); },
        [&] { tuned::gather(executor_, team_, fan, {tuned::Gather::linear}); });
  }
  void scatter(const Data& own, const Data& first) {
    const Fan fan = fan_for(own, first);
    step(
        true, [&] { shared::scatter(venue_, fan, false); },
        [&] { tuned::scatter(executor_, team_, fan, {tuned::Scatter::linear_nb}); });
  }

  /// Sizes that disagree are reported only at the end, as other ranks depend on this one.
  void throw_if_failed() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  Fan fan_for(const Data& own, const Data& first) const {
    Fan fan{0, std::nullopt, own};
    if (rank() == 0) fan.blocks = Blocks::regular(first);
    return fan;
  }

  void step(bool suits_site, const auto& on_site, const auto& by_messages) {
    executor_.wait();
    if (!venue_ || !suits_site) {
      by_messages();
      return executor_.wait();
    }
    try {
      on_site();
    } catch (const MpiError&) {
      if (team_.comm().errhandler()->is_fatal()) throw;
      if (!failure_) failure_ = std::current_exception();
    }
  }

  Executor& executor_;
  Team team_;
  shared::Venue venue_;
  std::exception_ptr failure_;
};

}  // namespace halyard::mpi::coll::hierarchy
