#include <algorithm>
#include <numeric>

#include "rmaps/job.h"
#include "runtime/words.h"

namespace halyard::rmaps {
namespace {

using By = MapPolicy::By;
/// A number of ranks for each of a program's hosts.
using Counts = std::vector<int>;

long long sum(const Counts& counts) { return std::accumulate(counts.begin(), counts.end(), 0LL); }

Counts least(Counts first, const Counts& second) {
  std::ranges::transform(first, second, first.begin(), [](int a, int b) { return std::min(a, b); });
  return first;
}

/// Goes round the hosts, adding up to `stride` ranks to each, until `dealt` sums to `total` or reaches `limit`.
void deal(Counts& dealt, int total, const Counts& limit, const Counts& stride) {
  std::vector<int> open(dealt.size());
  std::iota(open.begin(), open.end(), 0);
  for (long long left = total - sum(dealt); left > 0 && !open.empty();) {
    for (const int host : open) {
      const int more =
          static_cast<int>(std::min<long long>({left, stride[host], std::max(limit[host] - dealt[host], 0)}));
      dealt[host] += more;
      left -= more;
    }
    std::erase_if(open, [&](int host) { return dealt[host] >= limit[host]; });
  }
}

/// Decides how many of one program's ranks go to each of its hosts.
class Dealer {
 public:
  Dealer(Job& job, const App& app) : job_(job), rules_(job.rules), app_(app) {}

  Counts deal_by_policy() {
    // One host that takes any number needs no counting, and so no topology.
    const bool takes_any = app_.shares.size() == 1 && rules_.oversubscribe && !rules_.must_fit && !has_quotas();
    if (takes_any && app_.count != 0 && app_.count <= hard_limits().front()) return {app_.count};

    const Counts slots = free_slots();
    const Counts most = rules_.oversubscribe ? hard_limits() : slots;
    const int total = app_.count != 0 ? app_.count : default_count(slots);
    Counts allowed = most;
    if (has_quotas()) allowed = least(allowed, checked_quotas(total));
    if (sum(allowed) < total) throw too_few_slots(total, allowed);

    // Each limit is tried in turn, from the one that crowds the hosts least.
    Counts dealt(slots.size());
    if (wants_own_cpus()) {
      for (const Counts& room : {rules_.teams ? free_teams() : free_cpus_in_packages(), free_cpus()}) {
        const Counts limit = least(least(slots, allowed), room);
        if (sum(limit) < total) continue;
        deal(dealt, total, limit, strides());
        return dealt;
      }
    }
    if (rules_.must_fit && rules_.map.by != By::ppr) {
      allowed = least(allowed, free_cpus());
      if (sum(allowed) < total) throw too_few_cpus(total, allowed);
    }
    const bool ignores_slots = rules_.map.by == By::node ? sum(slots) < total : rules_.map.by == By::ppr;
    deal(dealt, total, ignores_slots ? allowed : least(slots, allowed), strides());
    deal(dealt, total, allowed, Counts(slots.size(), 1));
    return dealt;
  }

  /// For hosts that the user has named rank by rank.
  void check_sequence(const std::vector<int>& sequence) {
    std::vector<int> wanted(job_.seats.size());
    for (const int host : sequence) ++wanted[host];
    const Counts most = rules_.oversubscribe ? hard_limits() : free_slots();
    for (std::size_t i = 0; i < most.size(); ++i) {
      const int host = app_.shares[i].host;
      if (const int count = std::exchange(wanted[host], 0); count > most[i]) {
        throw Error("cannot place {} on {}, which has room for {}", plural(count, "rank"), name(host), most[i])
            .note("slots come from {}", app_.origin)
            .note("{}", rules_.oversubscribe ? "raise its max_slots" : "give it more slots, or pass --oversubscribe");
      }
    }
    for (const int host : sequence) {
      if (wanted[host] != 0) throw Error("{} is given ranks, but is not among the hosts of their program", name(host));
    }
  }

 private:
  const std::string& name(int host) const { return job_.request.hosts[host].name; }
  int used(int host) const { return static_cast<int>(job_.seats[host].size()); }

  Counts for_each_host(FunctionRef<long long(Share)> count) const {
    Counts counts;
    counts.reserve(app_.shares.size());
    for (const Share share : app_.shares) {
      const long long number = job_.on_host(share.host, [&] { return count(share); });
      counts.push_back(static_cast<int>(std::clamp<long long>(number, 0, max_ranks)));
    }
    return counts;
  }

  Counts hard_limits() const {
    return for_each_host([&](Share share) { return job_.request.hosts[share.host].max_slots - used(share.host); });
  }

  Counts free_slots() const {
    return least(hard_limits(), for_each_host([&](Share share) {
                   const Host& host = job_.placement.hosts[share.host];
                   if (host.slots == Host::one_per_cpu) job_.machine(share.host);
                   return std::min(host.slots - used(share.host), share.slots < 0 ? max_ranks : share.slots);
                 }));
  }

  Counts free_cpus() const {
    return for_each_host(
        [&](Share share) { return ranks_that_fit(job_.machine(share.host), rules_) - used(share.host); });
  }

  Counts free_teams() const {
    return for_each_host([&](Share share) {
      return (job_.machine(share.host).cpu_count() - job_.team_cpus[share.host]) / app_.threads;
    });
  }

  /// Ranks of several CPUs move on to the next host rather than straddle two packages.
  Counts free_cpus_in_packages() const {
    if (rules_.width == 1 || rules_.map.by != By::slot || rules_.map.span) return free_cpus();
    return for_each_host([&](Share share) {
      return ranks_within(job_.machine(share.host).objects(Level::package), rules_.width) - used(share.host);
    });
  }

  bool wants_own_cpus() const {
    if (rules_.map.by == By::ppr || rules_.overload) return false;
    return rules_.must_fit || rules_.teams || rules_.map.by == By::pe_list ||
           (rules_.map.by == By::object && rules_.bind != Rules::Bind::none);
  }

  long long object_count(int host) const {
    return rules_.map.level == Level::machine ? 1 : std::ssize(job_.machine(host).objects(rules_.map.level));
  }

  Counts strides() const {
    return for_each_host([&](Share share) -> long long {
      if (rules_.map.by == By::object && rules_.map.span) return object_count(share.host);
      return rules_.map.by == By::node || (rules_.map.span && rules_.map.by != By::ppr) ? 1 : max_ranks;
    });
  }

  bool has_quotas() const { return rules_.map.by == By::ppr || rules_.map.ranks_per_host != 0; }

  Counts quotas() const {
    const MapPolicy& map = rules_.map;
    return for_each_host([&](Share share) {
      const long long by_objects = map.by == By::ppr ? map.ranks_per_object * object_count(share.host) : max_ranks;
      return std::min<long long>(by_objects, map.ranks_per_host != 0 ? map.ranks_per_host : max_ranks) -
             used(share.host);
    });
  }

  Counts checked_quotas(int total) const {
    Counts room = quotas();
    if (sum(room) >= total) return room;
    const MapPolicy& map = rules_.map;
    std::vector<std::string> rates;
    if (map.by == By::ppr) rates.push_back(format("{} per {}", map.ranks_per_object, name_of(map.level)));
    if (map.ranks_per_host != 0) rates.push_back(format("{} per host", map.ranks_per_host));
    throw Error("cannot place {} at {}: the hosts have room for {}", plural(total, "rank"), join(rates, " and "),
                sum(room))
        .note("hosts come from {}: {}", app_.origin, summary(room))
        .note("ask for fewer ranks, more than {}, or more hosts", rates.back());
  }

  int default_count(const Counts& slots) const {
    long long count = sum(slots);
    if (has_quotas()) {
      count = sum(quotas());
    } else if (!rules_.overload && (rules_.width > 1 || !rules_.map.cpu_list.empty())) {
      count = sum(least(slots, free_cpus()));
    }
    if (count > max_ranks)
      throw Error("the hosts have {} slots, more than the limit of {} ranks; give -n", count, max_ranks);
    return std::max(static_cast<int>(count), 1);
  }

  std::string summary(const Counts& counts) const {
    constexpr std::size_t shown = 8;
    std::vector<std::string> items;
    for (std::size_t i = 0; i < counts.size(); ++i)
      items.push_back(format("{} ({})", name(app_.shares[i].host), counts[i]));
    return join(items, ", ", shown);
  }

  Error too_few_slots(int total, const Counts& slots) const {
    const std::string fewer = sum(slots) > 0 ? format("use -n {}, ", sum(slots)) : "";
    const bool crowded = std::ranges::any_of(app_.shares, [&](Share share) { return used(share.host) > 0; });
    return Error("cannot place {} on {}: not enough slots", plural(total, "rank"), plural(sum(slots), "slot"))
        .note("slots come from {}{}{}: {}", app_.origin, has_quotas() ? ", up to the count per host" : "",
              crowded ? ", less those of earlier programs" : "", summary(slots))
        .note("{}add hosts or slots, or {}", fewer, rules_.oversubscribe ? "raise max_slots" : "pass --oversubscribe");
  }

  Error too_few_cpus(int total, const Counts& room) const {
    const std::string within =
        rules_.map.by == By::object && rules_.width > 1 ? format(" within one {}", name_of(rules_.map.level)) : "";
    return Error("cannot bind {} to {} each{}: there is room for {}", plural(total, "rank"),
                 plural(rules_.width, name_of(rules_.cpu)), within, sum(room))
        .note("hosts come from {}: {}", app_.origin, summary(room))
        .note("ask for fewer ranks or CPUs, add hosts, or let ranks share with --bind-to {}:overload-allowed",
              name_of(rules_.bind_level));
  }

  Job& job_;
  const Rules& rules_;
  const App& app_;
};

std::vector<int> pinned_hosts(const Request& request, int first_rank, int count) {
  std::vector<int> hosts;
  for (int rank = first_rank; rank < (count != 0 ? first_rank + count : std::ssize(request.pins)); ++rank) {
    if (rank >= std::ssize(request.pins) || request.pins[rank].line == 0) {
      throw Error("rankfile {} has no line for rank {}", request.map.file, rank)
          .note("it must place every rank of the job");
    }
    hosts.push_back(request.pins[rank].host);
  }
  return hosts;
}

std::vector<int> listed_hosts(const App& app) {
  if (app.sequence.empty()) throw Error("--map-by seq needs a hostfile, with one line for each rank");
  const int listed = static_cast<int>(std::min<std::size_t>(app.sequence.size(), max_ranks));
  if (app.count > listed) {
    throw Error("cannot place {} in sequence: {} lists hosts for {}", plural(app.count, "rank"), app.origin, listed)
        .note("--map-by seq needs one line for each rank");
  }
  return {app.sequence.begin(), app.sequence.begin() + (app.count != 0 ? app.count : listed)};
}

}  // namespace

void deal_to_hosts(Job& job) {
  const By by = job.rules.map.by;
  int total = 0;
  for (int index = 0; index < std::ssize(job.request.apps); ++index) {
    const App& app = job.request.apps[index];
    Dealer dealer(job, app);
    int size = 0;
    if (by == By::seq || by == By::rankfile) {
      const auto& sequence =
          job.sequences.emplace_back(by == By::seq ? listed_hosts(app) : pinned_hosts(job.request, total, app.count));
      dealer.check_sequence(sequence);
      for (const int host : sequence) job.seats[host].push_back({.app = index});
      size = static_cast<int>(sequence.size());
    } else {
      const Counts counts = dealer.deal_by_policy();
      for (std::size_t i = 0; i < counts.size(); ++i) {
        std::vector<Seat>& seats = job.seats[app.shares[i].host];
        seats.insert(seats.end(), counts[i], {.app = index});
        job.team_cpus[app.shares[i].host] += static_cast<long long>(counts[i]) * app.threads;
        size += counts[i];
      }
    }
    job.placement.app_sizes.push_back(size);
    total += size;
  }
  job.rules.set_job_size(total);
}

}  // namespace halyard::rmaps
