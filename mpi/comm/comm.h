#pragma once

#include <array>
#include <string>

#include "mpi/api/types.h"
#include "mpi/attribute/attributes.h"
#include "mpi/coll/tuned/comm_tuning.h"
#include "mpi/group/rank_map.h"
#include "runtime/modex/modex.h"
#include "transport/pml/pml.h"

namespace halyard::mpi {

class Topology;
namespace coll {
struct Locality;
}

/// One group of a communicator, and how to reach its members.
class Side {
 public:
  Side() = default;
  /// `contexts` holds the id under which each member receives.
  Side(Group& group, RankMap contexts);

  int size() const { return size_; }
  Group& group() const;
  const RankMap& contexts() const { return contexts_; }
  pml::Address address(int rank, int source, int tag, pml::Lane lane) const {
    return {peers_[rank], pml::in_lane(contexts_[rank], lane), source, tag};
  }

 private:
  // The first two repeat the group's, to spare each send a dependent load.
  int size_ = 0;
  RankMap peers_;
  RankMap contexts_;
  Ref<Group> group_;
};

/// It is made in two steps, because its members have to tell each other their `context_id` in between.
class Comm : public Object, public Link<Comm> {
 public:
  /// It has no members until `connect`.
  explicit Comm(Errhandler& errhandler);
  ~Comm() override;

  /// Null if it is gone. It takes a search.
  static Comm* find(pml::ContextId context_id);

  pml::ContextId context_id() const { return context_.id(); }
  /// Makes it an intracommunicator.
  void connect(const Side& members);
  /// Makes it an intercommunicator.
  void connect(const Side& local, const Side& remote);

  int rank() const { return rank_; }
  int size() const { return local_.size(); }
  bool is_inter() const { return is_inter_; }
  /// How many ranks a message can be addressed to: the remote group's on an intercommunicator.
  int peer_count() const { return peers_.size(); }

  /// Where this process's messages on this communicator are matched.
  pml::Matcher& matcher(pml::Lane lane) { return context_.matcher(lane); }
  /// How to address a message to `rank`.
  pml::Address address(int rank, int tag, pml::Lane lane) const { return peers_.address(rank, rank_, tag, lane); }

  /// The two differ only on an intercommunicator.
  const Side& local() const { return local_; }
  const Side& peers() const { return peers_; }

  /// Counts the collectives of one form, which all ranks call in the same order.
  std::uint32_t next_collective(Form form) { return collectives_[static_cast<std::size_t>(form)]++; }
  std::uint32_t collectives_begun(Form form) const { return collectives_[static_cast<std::size_t>(form)]; }

  coll::tuned::CommTuning& tuning() { return tuning_; }
  /// Null until the first blocking collective.
  std::shared_ptr<const coll::Locality>& locality() { return locality_; }

  /// What callbacks are given for this communicator.
  int handle_value() { return static_cast<int>(index_in(Handles<Comm>::table)); }
  /// How messages to the user refer to it.
  std::string describe() const;

  const std::string& name() const { return name_; }
  void set_name(std::string_view name) { name_ = name.substr(0, MPI_MAX_OBJECT_NAME - 1); }
  const Ref<Errhandler>& errhandler() const { return errhandler_; }
  void set_errhandler(Ref<Errhandler> errhandler) { errhandler_ = std::move(errhandler); }
  const Ref<Topology>& topology() const { return topology_; }
  void set_topology(Ref<Topology> topology) { topology_ = std::move(topology); }
  Attributes& attributes() { return attributes_; }

  /// The hints in force.
  Ref<Info> hints() const;
  /// Takes the hints that it knows from `info`, which may be null.
  void add_hints(const Info* info);

 private:
  int rank_ = MPI_UNDEFINED;
  bool is_inter_ = false;
  Side peers_;
  pml::Context context_;
  Side local_;
  std::array<std::uint32_t, 3> collectives_{};
  coll::tuned::CommTuning tuning_;
  std::shared_ptr<const coll::Locality> locality_;

  std::string name_;
  Ref<Errhandler> errhandler_;
  Ref<Topology> topology_;
  Ref<Info> hints_;  ///< Empty while all have their defaults.
  Attributes attributes_{KeyKind::comm};
};

/// Both throw MPI_ERR_COMM for the other kind of communicator.
void require_intra(const Comm& comm, const char* name = "comm");
void require_inter(const Comm& comm, const char* name = "comm");

/// Makes MPI_COMM_WORLD and MPI_COMM_SELF, without communicating. A rank of this job is its own `pml::PeerId`.
void start_communicators(const JobInfo& job);
/// Deletes the attributes of MPI_COMM_SELF, then of MPI_COMM_WORLD, while MPI still works.
void delete_predefined_attributes();
/// Ends the two, once no more messages will move. No communicator's handle is valid afterwards.
void stop_communicators();

}  // namespace halyard::mpi
