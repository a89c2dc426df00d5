#include "transport/btl/components.h"

#include "runtime/error.h"
#include "transport/btl/self/self.h"
#include "transport/btl/sm/sm.h"

namespace halyard::btl {
namespace {

const Param<Selection> selection{{
    .name = "btl",
    .help = "Transports to use, as in self,sm, or after ^ to leave out",
    .level = 2,
}};

}  // namespace

std::vector<Component> selected_components() {
  std::vector<Component> selected;
  for (const Component& component :
       {Component{"self", self::limit_params, self::open}, {"sm", sm::limit_params, sm::open}}) {
    if (selection.get().allows(component.name)) selected.push_back(component);
  }
  return selected;
}

void throw_unreachable(PeerId self, PeerId peer) {
  throw Error("no transport leads from rank {} to rank {}", self, peer)
      .note("the btl parameter is '{}'", selection.get().text())
      .note("a rank reaches itself by 'self', and the other ranks of its host by 'sm'");
}

}  // namespace halyard::btl
