#include "mpi/coll/hierarchy/hierarchy.h"

#include <algorithm>

#include "mpi/coll/hierarchy/on_host.h"
#include "mpi/coll/run.h"

namespace halyard::mpi::coll::hierarchy {
namespace {

constexpr Count longest_alltoall_block = 1 * KiB;
constexpr Count most_held_by_a_leader = 8 * MiB;

/// The leaders in one call. A root leads its own host, which spares its data a copy.
class Leaders : Pinned {
 public:
  Leaders(const Hosts& hosts, const Team& all, int root) : ranks_(hosts.leaders), root_(hosts.host_of[root]) {
    if (ranks_[root_] != root) {
      with_root_ = hosts.leaders;
      with_root_[root_] = root;
      ranks_ = with_root_;
    }
    const int host = hosts.host_of[all.rank()];
    const std::span neighbours = hosts.ranks_on(host);
    on_host_ = static_cast<int>(std::find(neighbours.begin(), neighbours.end(), ranks_[host]) - neighbours.begin());
    if (ranks_[host] == all.rank()) team_ = all.part(ranks_, host);
  }

  bool include_this_rank() const { return team_.has_value(); }
  /// In the order of the hosts. Only a leader has it.
  const Team& team() const { return *team_; }
  int root() const { return root_; }
  /// This host's leader, among that host's ranks.
  int on_host() const { return on_host_; }

 private:
  std::span<const int> ranks_;
  std::vector<int> with_root_;
  int root_;
  int on_host_;
  std::optional<Team> team_;
};

/// The number of the leaders' algorithm, by which those that have chosen differently for their sizes find that out.
int number_for(const Hosts& hosts, const Comm& comm, Collective collective, Count bytes) {
  return tuned::built_in({collective, hosts.count(), bytes}, comm).algorithm;
}

/// Runs `algorithm(executor, on_host, leaders)`.
MPI_Request run_in_levels(const Hosts& hosts, Comm& comm, Form form, int root, int number, const auto& algorithm) {
  const auto in_levels = [&](auto& executor, const Team& all) {
    OnHost on_host(executor, all, hosts);
    algorithm(executor, on_host, Leaders(hosts, all, root));
    executor.wait();
    on_host.throw_if_failed();
  };
  return run(comm, form, in_levels, number);
}

/// What the leader of one host does in an alltoall. It holds a row of blocks for each of its host's ranks, first those
/// that the rank sends and in the end those that it receives.
template <class Executor>
class Sorter {
 public:
  Sorter(Executor& executor, const Hosts& hosts, const Team& leaders, const Data& block)
      : executor_(executor),
        hosts_(hosts),
        leaders_(leaders),
        block_(packed_size(block)),
        rows_(std::ssize(hosts.ranks_on(leaders.rank()))),
        table_(room(block)),
        outgoing_(room(block)),
        incoming_(room(block)) {}

  /// Untyped, which does for the ranks of one host.
  Data first_row() const { return raw_bytes(table_.buffer.base, block_ * std::ssize(hosts_.ranks)); }

  void exchange() {
    for_each_block([&](int host, Count row, Count index, Count /*columns*/, const Stream& cell) {
      executor_.copy(cell, parcel(outgoing_, host).part((index * rows_ + row) * block_, block_));
    });
    Window window;
    for (int distance = 1; distance < leaders_.size(); ++distance) {
      window.make_room(executor_);
      const int from = leaders_.before(leaders_.rank(), distance);
      const int to = leaders_.after(leaders_.rank(), distance);
      executor_.receive(leaders_[from], parcel(incoming_, from));
      executor_.send(leaders_[to], parcel(outgoing_, to));
    }
    executor_.wait();
    for_each_block([&](int host, Count row, Count index, Count columns, const Stream& cell) {
      const Stream arrived = parcel(host == leaders_.rank() ? outgoing_ : incoming_, host);
      executor_.copy(arrived.part((row * columns + index) * block_, block_), cell);
    });
  }

 private:
  Stream room(const Data& block) const {
    return scratch_packed(executor_, *block.type, rows_ * block_ * std::ssize(hosts_.ranks));
  }
  /// The blocks between this host and another: by receiver, then by sender.
  Stream parcel(const Stream& all, int host) const {
    return all.part(hosts_.starts[host] * rows_ * block_, std::ssize(hosts_.ranks_on(host)) * rows_ * block_);
  }
  /// A cell's column is that of the rank which is number `index` of the `columns` on `host`.
  void for_each_block(const auto& visit) const {
    for (int host = 0; host < hosts_.count(); ++host) {
      const std::span ranks = hosts_.ranks_on(host);
      for (Count row = 0; row < rows_; ++row) {
        for (Count index = 0; index < std::ssize(ranks); ++index) {
          const Count cell = row * std::ssize(hosts_.ranks) + ranks[index];
          visit(host, row, index, std::ssize(ranks), table_.part(cell * block_, block_));
        }
      }
    }
  }

  Executor& executor_;
  const Hosts& hosts_;
  const Team& leaders_;
  Count block_;
  Count rows_;
  Stream table_;
  Stream outgoing_;
  Stream incoming_;
};

}  // namespace

MPI_Request barrier(const Hosts& hosts, Comm& comm, Form form) {
  return run_in_levels(hosts, comm, form, 0, 0, [](auto& executor, auto& on_host, const Leaders& leaders) {
    on_host.gather(no_data(), no_data());
    if (leaders.include_this_rank()) barrier_within(executor, leaders.team());
    on_host.bcast(no_data(), 0);
  });
}

MPI_Request bcast(const Hosts& hosts, Comm& comm, Form form, const Data& data, int root) {
  const tuned::Method method = tuned::built_in({Collective::bcast, hosts.count(), packed_size(data)}, comm);
  return run_in_levels(hosts, comm, form, root, method.algorithm,
                       [&](auto& executor, auto& on_host, const Leaders& leaders) {
                         if (is_plain_tree(method.as<tuned::Bcast>())) executor.allow_short_messages();
                         if (leaders.include_this_rank())
                           tuned::bcast(executor, leaders.team(), data, leaders.root(), method);
                         on_host.bcast(data, leaders.on_host());
                       });
}

bool can_reduce(const Hosts& hosts, const Reduction& reduction) {
  return hosts.is_in_order || reduction.is_commutative();
}

MPI_Request reduce(const Hosts& hosts, Comm& comm, Form form, const Operands& operands, int root) {
  const int number = number_for(hosts, comm, Collective::reduce, packed_size(operands.input));
  return run_in_levels(hosts, comm, form, root, number, [&](auto& executor, auto& on_host, const Leaders& leaders) {
    if (!leaders.include_this_rank()) return on_host.reduce(operands, leaders.on_host());
    Data sum = operands.input;
    if (on_host.size() > 1) {
      sum = operands.result ? operands.output() : scratch_like(executor, sum);
      on_host.reduce({operands.reduction, operands.input, sum.address}, leaders.on_host());
    }
    reduce_within(executor, leaders.team(), {operands.reduction, sum, operands.result}, leaders.root());
  });
}

MPI_Request allreduce(const Hosts& hosts, Comm& comm, Form form, const Operands& operands) {
  const int number = number_for(hosts, comm, Collective::allreduce, packed_size(operands.input));
  return run_in_levels(hosts, comm, form, 0, number, [&](auto& executor, auto& on_host, const Leaders& leaders) {
    const Data output = operands.output();
    const bool leads = leaders.include_this_rank();
    on_host.reduce({operands.reduction, operands.input, leads ? operands.result : std::nullopt}, 0);
    if (leads) allreduce_within(executor, leaders.team(), {operands.reduction, output, output.address});
    on_host.bcast(output, 0);
  });
}

MPI_Request allgather(const Hosts& hosts, Comm& comm, Form form, const std::optional<Data>& own, const Blocks& blocks) {
  const int number =
      number_for(hosts, comm, Collective::allgatherv, packed_size(blocks.run(0, comm.size())) / hosts.count());
  return run_in_levels(hosts, comm, form, 0, number, [&](auto& executor, auto& on_host, const Leaders& leaders) {
    const Data all = blocks.run(0, comm.size());
    const Data by_host = hosts.is_in_order ? all : scratch_like(executor, all);
    const Count count = blocks[0].count;
    const auto sorted = Blocks::regular(slice(by_host, 0, count));
    on_host.gather(own.value_or(blocks[comm.rank()]), sorted[hosts.starts[hosts.host_of[comm.rank()]]]);
    if (leaders.include_this_rank()) {
      std::vector<Count> counts;
      std::vector<Count> displacements;
      for (int host = 0; host < hosts.count(); ++host) {
        counts.push_back(std::ssize(hosts.ranks_on(host)) * count);
        displacements.push_back(hosts.starts[host] * count);
      }
      allgather_within(
          executor, leaders.team(), std::nullopt,
          Blocks::varying(by_host.address, Integers(counts.data()), Integers(displacements.data()), *all.type));
    }
    on_host.bcast(by_host, 0);
    if (hosts.is_in_order) return;
    for (int index = 0; index < comm.size(); ++index) executor.copy(sorted[index], blocks[hosts.ranks[index]]);
  });
}

bool suits_alltoall(const Hosts& hosts, Count block_bytes) {
  // Blocks lose their datatypes on their way to the leader, which a job of unlike hosts cannot afford.
  return !pml::job_is_mixed && block_bytes <= longest_alltoall_block &&
         block_bytes * std::ssize(hosts.ranks) * hosts.most_ranks <= most_held_by_a_leader;
}

MPI_Request alltoall(const Hosts& hosts, Comm& comm, Form form, const Exchange& exchange) {
  return run_in_levels(hosts, comm, form, 0, 0, [&](auto& executor, auto& on_host, const Leaders& leaders) {
    std::optional<Sorter<std::remove_reference_t<decltype(executor)>>> sorter;
    if (leaders.include_this_rank()) sorter.emplace(executor, hosts, leaders.team(), exchange.received[0]);
    const Data first_row = sorter ? sorter->first_row() : no_data();
    on_host.gather(exchange.sent.run(0, comm.size()), first_row);
    if (sorter) sorter->exchange();
    on_host.scatter(exchange.received.run(0, comm.size()), first_row);
  });
}

}  // namespace halyard::mpi::coll::hierarchy
