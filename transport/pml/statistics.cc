#include "transport/pml/statistics.h"

#include "transport/btl/components.h"
#include "transport/pml/engine.h"

namespace halyard::pml {

std::vector<std::string_view> transport_names() {
  std::vector<std::string_view> names;
  for (const btl::Component& component : btl::all_components()) names.push_back(component.name);
  return names;
}

Sent sent_by(std::string_view transport) { return engine != nullptr ? engine->sent_by(transport) : Sent{}; }

}  // namespace halyard::pml
