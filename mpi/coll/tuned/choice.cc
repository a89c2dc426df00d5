#include "mpi/coll/tuned/choice.h"

#include <set>

#include "mpi/api/mpi_error.h"
#include "mpi/coll/tuned/forcing.h"
#include "mpi/coll/tuned/rules.h"
#include "mpi/comm/comm.h"
#include "mpi/env/state.h"
#include "mpi/group/group.h"
#include "mpi/info/info.h"

namespace halyard::mpi::coll::tuned {
namespace {

const Param<bool> use_dynamic_rules{{
    .name = "coll_tuned_use_dynamic_rules",
    .help = "Whether forced algorithms and the rules file count",
    .default_value = true,
    .level = 6,
    .scope = Scope::same_on_all_ranks,
}};

const Param<std::string> rules_filename{{
    .name = "coll_tuned_dynamic_rules_filename",
    .help = "A file of rules that choose collectives' algorithms, in a classic format or JSON",
    .level = 6,
}};

constexpr std::string_view host_key = "coll.host";

/// What steers this process's collectives.
class Steering {
 public:
  explicit Steering(Modex& modex) : modex_(modex), watches_(on_forcing([this] { update(); })) {
    watches_.push_back(use_dynamic_rules.on_change([this] { update(); }));
    if (!rules_filename.get().empty()) {
      if (use_dynamic_rules.get()) rules();
      const std::string host = std::to_string(modex.job().local_ranks.front());
      modex.put(host_key, std::as_bytes(std::span(host)));
    }
    update();
  }

  void note_hint(Collective collective) {
    hinted_ |= bit_of(collective);
    update();
  }

  Method asked_for(const Call& call, Comm& comm) {
    const int hinted = comm.tuning().forced[static_cast<std::size_t>(call.collective)];
    if (const int algorithm = hinted != 0 ? hinted : forced_algorithm(call.collective))
      return with_forced_settings(call.collective, algorithm);
    return rules().find(call.collective, call.ranks, call.bytes, [&] { return spread_of(comm); });
  }

 private:
  static std::uint32_t bit_of(Collective collective) { return 1U << static_cast<int>(collective); }

  /// A file that is turned off is not read, so that it cannot stop the job.
  const Rules& rules() {
    if (!rules_) rules_ = rules_filename.get().empty() ? Rules{} : read_rules(rules_filename.get());
    return *rules_;
  }

  void update() {
    steered_collectives = 0;
    if (!use_dynamic_rules.get()) return;
    const bool has_unread_rules = !rules_ && !rules_filename.get().empty();
    steered_collectives = hinted_;
    for (const CollectiveEntry& it : collectives()) {
      if (forced_algorithm(it.id) != 0 || has_unread_rules || !rules()[it.id].empty())
        steered_collectives |= bit_of(it.id);
    }
  }

  Spread spread_of(Comm& comm) const {
    std::optional<Spread>& spread = comm.tuning().spread;
    if (spread) return *spread;
    std::set<std::optional<std::vector<std::byte>>> hosts;
    spread = {.single_node = true, .one_per_node = true};
    for (int rank = 0; rank < comm.size() && (spread->single_node || spread->one_per_node); ++rank) {
      const auto peer = static_cast<std::uint32_t>(comm.local().group().peers()[rank]);
      hosts.insert(modex_.get({modex_.job().self.job, peer}, host_key));
      spread = {.single_node = hosts.size() == 1, .one_per_node = std::ssize(hosts) == rank + 1};
    }
    return *spread;
  }

  Modex& modex_;
  std::optional<Rules> rules_;
  std::uint32_t hinted_ = 0;  ///< On any communicator, ever.
  std::vector<Watch> watches_;
};

// Never destroyed: an application may call MPI from its own exit handlers.
Steering* steering = nullptr;

}  // namespace

void start(Modex& modex) { steering = new Steering(modex); }

// Even among like ranks of a mixed job, packed data at one end and typed data at the other have to be converted.
bool has_like_hosts(const Comm& /*comm*/) { return !pml::job_is_mixed; }

Method steer(Call call, Comm& comm) {
  if (comm.is_inter()) return {};
  const Method method = steering->asked_for(call, comm);
  const Algorithm* algorithm = entry_of(call.collective).find(method.algorithm);
  if (algorithm == nullptr || !meets(algorithm->needs, call, comm)) return {};
  const Takes takes = algorithm->takes;
  return {method.algorithm, takes.fanout ? method.fanout : 0, takes.segment ? method.segment : 0,
          takes.requests ? method.requests : 0};
}

void take_hints(const Info& given, Comm& comm, Info& hints) {
  for (const CollectiveEntry& collective : collectives()) {
    if (collective.algorithms.empty()) continue;
    const std::string key = forcing_name(collective);
    const auto value = given.get(key);
    if (!value) continue;
    try {
      comm.tuning().forced.at(static_cast<std::size_t>(collective.id)) = collective.number_of(*value);
    } catch (const Error& error) {
      throw MpiError(MPI_ERR_INFO_VALUE, "info key {}: {}", key, error.what());
    }
    hints.set(key, *value);
    steering->note_hint(collective.id);
  }
}

}  // namespace halyard::mpi::coll::tuned
