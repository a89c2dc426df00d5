#include "transport/pml/keyed_queues.h"

namespace halyard::pml {

void KeyedQueues::push_back(Key key, KeyedLink& link) {
  if (2 * std::size_t{used_} >= slots_.size()) grow();
  Slot& slot = slots_[place_of(key)];
  if (slot.front != nullptr) return link.insert_before(*slot.front);
  link.make_ring();
  slot = {key, &link};
  ++used_;
}

void KeyedQueues::remove(Key key, KeyedLink& link) {
  const std::size_t place = place_of(key);
  if (link.next == &link) return vacate(place);
  if (slots_[place].front == &link) slots_[place].front = link.next;
  link.unlink();
}

void KeyedQueues::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(slots_.empty() ? 64 : 2 * slots_.size()));
  shift_ = 64 - std::countr_zero(slots_.size());
  for (const Slot& slot : old) {
    if (slot.front != nullptr) slots_[place_of(slot.key)] = slot;
  }
}

/// Moves up the entries whose search passes the hole, so that no tombstones are needed.
void KeyedQueues::vacate(std::size_t hole) {
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t place = after(hole); slots_[place].front != nullptr; place = after(place)) {
    if (((place - home_of(slots_[place].key)) & mask) >= ((place - hole) & mask)) {
      slots_[hole] = slots_[place];
      hole = place;
    }
  }
  slots_[hole].front = nullptr;
  --used_;
}

}  // namespace halyard::pml
