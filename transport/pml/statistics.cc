#include "transport/pml/statistics.h"

#include "transport/pml/engine.h"

namespace halyard::pml {

Sent sent_by(std::string_view transport) { return engine != nullptr ? engine->sent_by(transport) : Sent{}; }

}  // namespace halyard::pml
