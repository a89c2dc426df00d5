#include "rmaps/allocation.h"

#include <algorithm>
#include <map>

#include "rmaps/host_list.h"
#include "rmaps/rankfile.h"
#include "runtime/error.h"
#include "runtime/words.h"

namespace halyard::rmaps {
namespace {

using By = MapPolicy::By;

/// The job's hosts come from the first of these that there is: a resource manager, hostfiles, --host, a rankfile, or
/// the local host. The later ones then select from them.
class Allocator {
 public:
  Allocator(Request& request, const Options& options)
      : request_(request), options_(options), all_(options.local_host) {}

  void run(const std::string& default_hostfile) {
    for (const Host& host : options_.granted) all_.add(host);
    if (!all_.hosts().empty()) origin_ = "the resource manager's allocation";
    for (std::size_t app = 0; app < options_.apps.size(); ++app) {
      use_hostfiles(request_.apps[app], options_.apps[app].hostfiles);
    }
    App everyone;
    if (request_.map.by == By::seq && !request_.map.file.empty()) {
      use_hostfiles(everyone, {request_.map.file});
    } else if (all_.hosts().empty() && !default_hostfile.empty() && default_hostfile != "none") {
      // Distributions install one that has only comments.
      HostList listed(options_.local_host);
      if (listed.read_hostfile(default_hostfile)) use_listed(everyone, listed, default_hostfile);
    }

    const bool selects = !all_.hosts().empty();
    for (std::size_t app = 0; app < options_.apps.size(); ++app) {
      use_host_options(request_.apps[app], options_.apps[app].hosts, selects);
    }
    overrule_slots();
    if (request_.map.by == By::rankfile) {
      read_rankfile(request_, all_);
      if (origin_.empty()) origin_ = "rankfile " + request_.map.file;
    }
    request_.has_host_list = !all_.hosts().empty();
    request_.slots_are_strict = !options_.granted.empty() || (request_.has_host_list && !options_.mpich_hosts);
    if (!request_.has_host_list) {
      all_.add({options_.local_host});
      origin_ = "this host's CPUs";
    }
    share_out(everyone);
    request_.hosts = all_.hosts();
  }

 private:
  void use_hostfiles(App& app, const std::vector<std::string>& paths) {
    if (paths.empty()) return;
    HostList listed(options_.local_host);
    for (const std::string& path : paths) {
      if (!listed.read_hostfile(path)) throw Error("hostfile {} names no host", path);
    }
    use_listed(app, listed, join(paths));
  }

  void use_listed(App& app, const HostList& listed, const std::string& paths) {
    app.origin = "hostfile " + paths;
    for (const Host& host : listed.hosts()) {
      const std::optional<int> known = all_.find(host.name);
      if (!known && options_.granted.empty()) {
        all_.add(host);
      } else if (known && options_.granted.empty()) {
        all_[*known].slots = std::max(all_[*known].slots, host.slots);
      }
    }
    select(app, listed);
  }

  void use_host_options(App& app, const std::vector<std::string>& values, bool selects) {
    if (values.empty()) return;
    HostList listed(options_.local_host);
    for (const std::string& value : values) {
      try {
        listed.read_option(value, all_);
      } catch (const Error& error) {
        throw Error("--host {}: {}", quote(value), error.what());
      }
    }
    app.origin = "--host";
    for (const Host& host : listed.hosts()) {
      if (!selects) {
        all_.add(host);
      } else if (const std::optional<int> known = all_.find(host.name); known && options_.granted.empty()) {
        int& slots = asked_slots_[*known];
        slots = slots < 0 || host.slots < 0 ? host.slots : std::min(slots + host.slots, max_ranks);
      }
    }
    select(app, listed);
  }

  /// --host overrules a hostfile's slots, though not its max_slots, and takes none from programs that go by the file.
  void overrule_slots() {
    const bool file_counts = std::ranges::any_of(options_.apps, [](const auto& app) { return app.hosts.empty(); });
    for (const auto& [index, slots] : asked_slots_) {
      Host& host = all_[index];
      if (file_counts) host.min_slots = std::max(host.slots, slots);
      const bool per_cpu = slots == Host::one_per_cpu || (file_counts && host.slots == Host::one_per_cpu);
      host.slots = per_cpu ? Host::one_per_cpu : std::max(slots, host.min_slots);
    }
  }

  void select(App& app, const HostList& listed) {
    app.shares.clear();
    for (const Host& host : listed.hosts()) {
      const std::optional<int> known = all_.find(host.name);
      if (!known)
        throw Error("{} names {}, which is not in {}", app.origin, host.name, origin_)
            .note("it has {}", all_.summary());
      take_access(all_[*known], host);
      app.shares.push_back({*known, host.slots});
    }
    if (origin_.empty()) origin_ = app.origin;
    if (request_.map.by != By::seq) return;
    app.sequence.clear();
    for (const int mention : listed.mentions()) app.sequence.push_back(app.shares[mention].host);
  }

  /// Programs with no hosts of their own get all of them, and carry on along the sequence of the one before.
  void share_out(App everyone) {
    everyone.origin = everyone.shares.empty() ? origin_ : everyone.origin;
    everyone.shares.clear();
    for (int host = 0; host < std::ssize(all_.hosts()); ++host) everyone.shares.push_back({host, all_[host].slots});
    const bool file_rules = !everyone.sequence.empty() && !request_.map.file.empty();
    std::vector<int> rest = everyone.sequence;
    for (App& app : request_.apps) {
      if (app.shares.empty() || file_rules) {
        app = {app.count, everyone.shares, rest, everyone.origin, app.threads};
      }
      if (request_.map.no_local) leave_out_local_host(app);
      rest.assign(app.sequence.begin() + std::min<std::ptrdiff_t>(app.count, std::ssize(app.sequence)),
                  app.sequence.end());
    }
  }

  void leave_out_local_host(App& app) {
    std::erase_if(app.shares, [&](Share share) { return all_[share.host].is_local; });
    std::erase_if(app.sequence, [&](int host) { return all_[host].is_local; });
    if (app.shares.empty()) {
      throw Error("nolocal leaves no host to run on").note("name other hosts with --host or --hostfile");
    }
  }

  Request& request_;
  const Options& options_;
  HostList all_;
  std::string origin_;
  /// By host: the slots that all programs' --host options give it.
  std::map<int, int> asked_slots_;
};

}  // namespace

void allocate(Request& request, const Options& options, const std::string& default_hostfile) {
  Allocator(request, options).run(default_hostfile);
}

}  // namespace halyard::rmaps
