#include "transport/pml/context.h"

#include <vector>

#include "runtime/error.h"
#include "transport/pml/pml.h"
#include "transport/pml/receiver.h"

namespace halyard::pml {
namespace {

struct Places {
  std::vector<Context*> contexts;
  std::vector<ContextId> vacant;  ///< The ids that come next in those places.
};

Places& places() {
  static auto* const never_destroyed = new Places;
  return *never_destroyed;
}

}  // namespace

Context::Context() {
  auto& [contexts, vacant] = places();
  if (vacant.empty()) {
    if (contexts.size() >> place_bits != 0) {
      throw Error("this process has {} communicators, which is the limit", contexts.size()).note("free some");
    }
    contexts.push_back(nullptr);
    table_ = contexts.data();
    table_size_ = static_cast<std::uint32_t>(contexts.size());
    vacant.push_back((table_size_ - 1) << 1U);
  }
  id_ = vacant.back();
  vacant.pop_back();
  table_[place_of(id_)] = this;
}

Context::~Context() {
  table_[place_of(id_)] = nullptr;
  places().vacant.push_back(id_ + (2U << place_bits));
  for (Matcher& matcher : matchers_) {
    while (Message* const message = take_message(matcher, {any_source, any_tag})) discard(*message);
  }
}

}  // namespace halyard::pml
