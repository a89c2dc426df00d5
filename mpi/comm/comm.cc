#include "mpi/comm/comm.h"

#include <algorithm>

#include "mpi/api/comm.h"
#include "mpi/api/mpi_error.h"
#include "mpi/coll/tuned/choice.h"
#include "mpi/comm/inline.h"
#include "mpi/errors/errhandler.h"
#include "mpi/group/group.h"
#include "mpi/info/info.h"

namespace halyard::mpi {
namespace {

/// The standard's promises about how a communicator will be used. They are kept so that libraries can read them.
constexpr std::string_view assertions[] = {"mpi_assert_no_any_tag", "mpi_assert_no_any_source",
                                           "mpi_assert_exact_length", "mpi_assert_allow_overtaking",
                                           "mpi_assert_strict_persistent_collective_ordering"};

constinit IntrusiveList<Comm> all_comms;

void make_predefined(MPI_Comm constant, const char* name, const Ref<Group>& group) {
  auto* comm = new Comm(resolve<Errhandler>(MPI_ERRORS_ARE_FATAL, "errhandler"));
  comm->retain();
  comm->connect(Side(*group, RankMap(comm->context_id(), 0)));
  comm->set_name(name);
  predefine(*comm, constant);
}

}  // namespace

Side::Side(Group& group, RankMap contexts)
    : size_(group.size()), peers_(group.peers()), contexts_(std::move(contexts)), group_(group) {}

Group& Side::group() const { return *group_; }

Comm::Comm(Errhandler& errhandler) : errhandler_(errhandler) {
  connect(Side(*make_group({}), {}));
  all_comms.push_back(*this);
}

Comm::~Comm() { all_comms.remove(*this); }

Comm* Comm::find(pml::ContextId context_id) {
  Comm* comm = all_comms.front();
  while (comm != nullptr && comm->context_id() != context_id) comm = all_comms.after(*comm);
  return comm;
}

void Comm::connect(const Side& members) {
  rank_ = members.group().rank();
  local_ = peers_ = members;
}

void Comm::connect(const Side& local, const Side& remote) {
  connect(local);
  peers_ = remote;
  is_inter_ = true;
}

std::string Comm::describe() const {
  if (!name_.empty()) return name_;
  if (is_inter_) return halyard::format("an unnamed intercommunicator of {} and {} ranks", size(), peer_count());
  return halyard::format("an unnamed communicator of size {}", size());
}

Ref<Info> Comm::hints() const {
  if (hints_) return make_ref<Info>(hints_->entries());
  auto defaults = make_ref<Info>();
  for (const std::string_view key : assertions) defaults->set(key, "false");
  return defaults;
}

void Comm::add_hints(const Info* info) {
  if (info == nullptr) return;
  hints_ = hints();
  for (const std::string_view key : assertions) {
    if (const auto value = info->get(key); value == "true" || value == "false") hints_->set(key, *value);
  }
  coll::tuned::take_hints(*info, *this, *hints_);
}

void require_intra(const Comm& comm, const char* name) {
  if (comm.is_inter())
    throw MpiError(MPI_ERR_COMM, "{} is an intercommunicator, which this function cannot take", name);
}

void require_inter(const Comm& comm, const char* name) {
  if (!comm.is_inter()) throw MpiError(MPI_ERR_COMM, "{} is not an intercommunicator", name);
}

void start_communicators(const JobInfo& job) {
  start_groups(job.self.rank);
  make_predefined(MPI_COMM_WORLD, "MPI_COMM_WORLD",
                  make_ref<Group>(RankMap(0, 1), job.size, static_cast<int>(job.self.rank)));
  make_predefined(MPI_COMM_SELF, "MPI_COMM_SELF", make_ref<Group>(RankMap(job.self.rank, 0), 1, 0));
}

void delete_predefined_attributes() {
  for (MPI_Comm constant : {MPI_COMM_SELF, MPI_COMM_WORLD}) {
    auto& comm = resolve<Comm>(constant, "comm");
    comm.attributes().clear(comm.handle_value());
  }
}

void stop_communicators() {
  for (MPI_Comm constant : {MPI_COMM_SELF, MPI_COMM_WORLD}) resolve<Comm>(constant, "comm").release();
  Handles<Comm>::table.close();
}

Ref<Group> comm_group(Comm& comm) { return comm.local().group(); }

bool comm_test_inter(Comm& comm) { return comm.is_inter(); }

int comm_remote_size(Comm& comm) {
  require_inter(comm);
  return comm.peer_count();
}

Ref<Group> comm_remote_group(Comm& comm) {
  require_inter(comm);
  return comm.peers().group();
}

int comm_compare(Comm& comm1, Comm& comm2) {
  if (&comm1 == &comm2) return MPI_IDENT;
  if (comm1.is_inter() != comm2.is_inter()) return MPI_UNEQUAL;
  static_assert(MPI_CONGRUENT < MPI_SIMILAR && MPI_SIMILAR < MPI_UNEQUAL && MPI_IDENT < MPI_CONGRUENT);
  return std::max({MPI_CONGRUENT, compare(comm1.local().group(), comm2.local().group()),
                   compare(comm1.peers().group(), comm2.peers().group())});
}

void comm_set_name(Comm& comm, std::string_view comm_name) {
  // Trailing blanks do not count, so that C and Fortran agree.
  comm.set_name(comm_name.substr(0, comm_name.find_last_not_of(' ') + 1));
}

int comm_get_name(MPI_Comm comm, std::span<char> comm_name) {
  if (comm == MPI_COMM_NULL) return copy_string("MPI_COMM_NULL", comm_name);
  return copy_string(resolve<Comm>(comm, "comm").name(), comm_name);
}

void comm_set_info(Comm& comm, const Info* info) { comm.add_hints(info); }

Ref<Info> comm_get_info(Comm& comm) { return comm.hints(); }

void comm_free(Comm& comm) {
  if (comm.is_predefined()) throw MpiError(MPI_ERR_COMM, "{} is predefined, and cannot be freed", comm.describe());
  comm.attributes().clear(comm.handle_value());
}

}  // namespace halyard::mpi
