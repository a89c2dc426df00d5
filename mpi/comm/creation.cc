#include <algorithm>

#include "mpi/api/arguments.h"
#include "mpi/api/comm.h"
#include "mpi/comm/census.h"
#include "mpi/errors/errhandler.h"
#include "mpi/group/group.h"
#include "mpi/info/info.h"

namespace halyard::mpi {
namespace {

Ref<Comm> make_child(const Comm& parent) { return make_ref<Comm>(*parent.errhandler()); }

Answer answer_for(const Comm& child, int color = 0, int key = 0) {
  return {static_cast<int>(child.context_id()), color, key};
}

Census census_of(Comm& comm, Answer mine) { return take_census(coll::Team(comm, Form::blocking), mine); }

Side side_of(Group& group, const std::vector<Answer>& answers) {
  std::vector<pml::ContextId> contexts(answers.size());
  std::transform(answers.begin(), answers.end(), contexts.begin(), [](const Answer& answer) { return answer.context; });
  return {group, RankMap(contexts)};
}

/// The members of `parent` that chose `color`, in the order of their keys.
Side side_of_color(const Side& parent, const std::vector<Answer>& answers, int color) {
  std::vector<std::pair<int, int>> keys_and_ranks;
  for (int rank = 0; rank < parent.size(); ++rank) {
    if (answers[rank].color == color) keys_and_ranks.emplace_back(answers[rank].key, rank);
  }
  std::sort(keys_and_ranks.begin(), keys_and_ranks.end());
  std::vector<pml::PeerId> peers;
  std::vector<Answer> chosen;
  for (const auto& [key, rank] : keys_and_ranks) {
    peers.push_back(parent.group().peers()[rank]);
    chosen.push_back(answers[rank]);
  }
  return side_of(*make_group(peers), chosen);
}

void connect_like(Comm& child, const Comm& parent, const Census& census) {
  const Side local = side_of(parent.local().group(), census.local);
  parent.is_inter() ? child.connect(local, side_of(parent.peers().group(), census.remote)) : child.connect(local);
}

void inherit(Comm& child, Comm& parent, const Info* hints) {
  child.set_topology(parent.topology());
  child.add_hints(hints);
  try {
    parent.attributes().copy_to(parent.handle_value(), child.attributes());
  } catch (const CallbackError&) {
    child.attributes().clear(child.handle_value());
    throw;
  }
}

/// The rank that each member of `group` has in `comm`.
std::vector<int> ranks_in(const Comm& comm, const Group& group) {
  std::vector<int> ranks(group.size());
  for (int member = 0; member < group.size(); ++member) {
    ranks[member] = comm.local().group().rank_of(group.peers()[member]);
    if (ranks[member] == MPI_UNDEFINED) {
      throw MpiError(MPI_ERR_GROUP, "rank {} of the group is not a member of the communicator", member);
    }
  }
  return ranks;
}

/// A number that the processes of this host agree on, and no other host's do.
int host_color(const Comm& comm) {
  pml::PeerId lowest = comm.local().group().peers()[comm.rank()];
  for (const Side* side : {&comm.local(), &comm.peers()}) {
    for (int rank = 0; rank < side->size(); ++rank) {
      const pml::PeerId peer = side->group().peers()[rank];
      if (peer < lowest && pml::is_on_this_host(peer)) lowest = peer;
    }
  }
  return static_cast<int>(lowest);
}

/// The only hardware resource that communicators are split by is the host.
bool splits_by_host(int split_type, const Info* info) {
  switch (split_type) {
    case MPI_COMM_TYPE_SHARED:
      return true;
    case MPI_COMM_TYPE_HW_GUIDED:
    case MPI_COMM_TYPE_RESOURCE_GUIDED:
      return info != nullptr && info->get("mpi_hw_resource_type") == "mpi_shared_memory";
    case MPI_COMM_TYPE_HW_UNGUIDED:
    case MPI_UNDEFINED:
      return false;
    default:
      throw MpiError(MPI_ERR_ARG, "split_type is {}, which is neither MPI_UNDEFINED nor an MPI_COMM_TYPE_", split_type);
  }
}

/// Each member's peer id and context id. Within one job, a peer id means the same in every process.
std::vector<int> flatten(const Side& side) {
  std::vector<int> numbers;
  for (const RankMap* map : {&side.group().peers(), &side.contexts()}) {
    for (int rank = 0; rank < side.size(); ++rank) numbers.push_back(static_cast<int>((*map)[rank]));
  }
  return numbers;
}

Side unflatten(const std::vector<int>& numbers) {
  const std::vector<std::uint32_t> ids(numbers.begin(), numbers.end());
  return {*make_group(std::span(ids).first(ids.size() / 2)), RankMap(std::span(ids).last(ids.size() / 2))};
}

void require_disjoint(const Group& local, const Group& remote) {
  for (int rank = 0; rank < remote.size(); ++rank) {
    if (local.contains(remote.peers()[rank])) {
      throw MpiError(MPI_ERR_COMM, "rank {} of the remote group is in the local group too", rank);
    }
  }
}

}  // namespace

Ref<Comm> comm_dup(Comm& comm) { return comm_dup_with_info(comm, nullptr); }

Ref<Comm> comm_dup_with_info(Comm& comm, const Info* info) {
  auto child = make_child(comm);
  connect_like(*child, comm, census_of(comm, answer_for(*child)));
  inherit(*child, comm, info);
  return child;
}

void comm_idup(Comm& comm, Ref<Comm>& newcomm, MPI_Request& request) {
  comm_idup_with_info(comm, nullptr, newcomm, request);
}

void comm_idup_with_info(Comm& comm, const Info* info, Ref<Comm>& newcomm, MPI_Request& request) {
  newcomm = make_child(comm);
  inherit(*newcomm, comm, info);
  // The request keeps `comm` alive.
  request = start_census(comm, answer_for(*newcomm),
                         [child = newcomm, &comm](const Census& census) { connect_like(*child, comm, census); });
}

Ref<Comm> comm_split(Comm& comm, int color, int key) {
  if (color == MPI_UNDEFINED) {
    census_of(comm, {.color = color});
    return {};
  }
  not_negative(color, "color", MPI_ERR_ARG);
  auto child = make_child(comm);
  const Census census = census_of(comm, answer_for(*child, color, key));
  const Side local = side_of_color(comm.local(), census.local, color);
  comm.is_inter() ? child->connect(local, side_of_color(comm.peers(), census.remote, color)) : child->connect(local);
  return child->peer_count() == 0 ? Ref<Comm>() : child;
}

Ref<Comm> comm_split_type(Comm& comm, int split_type, int key, const Info* info) {
  auto child = comm_split(comm, splits_by_host(split_type, info) ? host_color(comm) : MPI_UNDEFINED, key);
  if (child) child->add_hints(info);
  return child;
}

Ref<Comm> comm_create(Comm& comm, Group& group) {
  const std::vector<int> ranks = ranks_in(comm, group);
  if (group.rank() == MPI_UNDEFINED) return comm_split(comm, MPI_UNDEFINED, 0);
  // The ranks of an intracommunicator may pass different, disjoint groups.
  return comm_split(comm, comm.is_inter() ? 0 : ranks.front(), group.rank());
}

Ref<Comm> comm_create_group(Comm& comm, Group& group, int tag) {
  require_intra(comm);
  const std::vector<int> ranks = ranks_in(comm, group);
  if (group.rank() == MPI_UNDEFINED) return {};
  auto child = make_child(comm);
  child->connect(side_of(group, take_census(coll::Team(comm, ranks, group.rank(), tag), answer_for(*child)).local));
  return child;
}

Ref<Comm> intercomm_create(Comm& local_comm, int local_leader, MPI_Comm peer_comm, int remote_leader, int tag) {
  require_intra(local_comm, "local_comm");
  if (!is_peer(local_leader, local_comm)) throw_bad_rank(local_leader, "local_leader", local_comm, MPI_ERR_RANK);
  std::optional<coll::Team> link;
  if (local_comm.rank() == local_leader) {
    auto& bridge = resolve<Comm>(peer_comm, "peer_comm");
    if (!is_peer(remote_leader, bridge)) throw_bad_rank(remote_leader, "remote_leader", bridge, MPI_ERR_RANK);
    if (local_comm.local().group().contains(bridge.peers().group().peers()[remote_leader])) {
      throw MpiError(MPI_ERR_RANK, "remote_leader is {}, which is a member of local_comm", remote_leader);
    }
    link.emplace(bridge, std::span(&remote_leader, 1), MPI_UNDEFINED, tag);
  }
  auto child = make_child(local_comm);
  const Side local = side_of(local_comm.local().group(), census_of(local_comm, answer_for(*child)).local);
  const Side remote =
      unflatten(swap_through_leaders(local_comm, local_leader, link ? &*link : nullptr, flatten(local)));
  require_disjoint(local.group(), remote.group());
  child->connect(local, remote);
  return child;
}

Ref<Comm> intercomm_merge(Comm& intercomm, bool high) {
  require_inter(intercomm, "intercomm");
  auto child = make_child(intercomm);
  Census census = census_of(intercomm, answer_for(*child, 0, high ? 1 : 0));
  const Group* first = &intercomm.local().group();
  const Group* second = &intercomm.peers().group();
  if (std::pair(census.remote[0].key, second->peers()[0]) < std::pair(census.local[0].key, first->peers()[0])) {
    std::swap(first, second);
    std::swap(census.local, census.remote);
  }
  census.local.insert(census.local.end(), census.remote.begin(), census.remote.end());
  child->connect(side_of(*join(*first, *second), census.local));
  return child;
}

}  // namespace halyard::mpi
