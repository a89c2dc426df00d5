#include "transport/btl/components.h"

#include "runtime/error.h"
#include "transport/btl/openib/openib.h"
#include "transport/btl/self/self.h"
#include "transport/btl/sm/sm.h"
#include "transport/btl/tcp/tcp.h"

namespace halyard::btl {
namespace {

const Param<Selection> selection{{
    .name = "btl",
    .help = "Transports to use, as in self,sm, or after ^ to leave out",
    .level = 2,
}};

}  // namespace

std::vector<Component> all_components() {
  using enum Component::Reach;
  return {
      {"self", self, self::limit_params, self::open},
      {"sm", host, sm::limit_params, sm::open},
      {"openib", network, openib::limit_params, openib::open},
      {"tcp", network, tcp::limit_params, tcp::open},
  };
}

std::vector<Component> selected_components(const JobInfo& job) {
  using enum Component::Reach;
  std::vector<Component> selected;
  int reached = 0;
  for (const Component& component : all_components()) {
    if (!selection.get().allows(component.name) || (component.reach == network && reached == job.size)) continue;
    selected.push_back(component);
    if (component.reach != network) reached = component.reach == self ? 1 : static_cast<int>(job.local_ranks.size());
  }
  return selected;
}

void throw_unreachable(PeerId self, PeerId peer) {
  throw Error("no transport leads from rank {} to rank {}", self, peer)
      .note("the btl parameter is '{}'", selection.get().text())
      .note(
          "a rank reaches itself by 'self', the other ranks of its host by 'sm', and any other rank by 'tcp' or "
          "'openib'")
      .note("between hosts, each needs an address that btl_tcp_if_include and btl_tcp_if_exclude allow");
}

}  // namespace halyard::btl
