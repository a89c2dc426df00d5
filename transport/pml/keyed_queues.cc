#include "transport/pml/keyed_queues.h"

#include <bit>

namespace halyard::pml {

void KeyedQueues::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.empty() ? 64 : 2 * slots_.size()));
  mask_ = slots_.size() - 1;
  shift_ = 64 - std::countr_zero(slots_.size());
  for (const Slot& slot : old) {
    if (slot.front != nullptr) slots_[place_of(slot.key)] = slot;
  }
}

/// Moves up the entries whose search passes the hole, so that no tombstones are needed.
void KeyedQueues::close_hole(std::size_t hole) {
  for (std::size_t place = after(hole); slots_[place].front != nullptr; place = after(place)) {
    if (((place - home_of(slots_[place].key)) & mask_) >= ((place - hole) & mask_)) {
      slots_[hole] = slots_[place];
      hole = place;
    }
  }
  slots_[hole].front = nullptr;
}

}  // namespace halyard::pml
