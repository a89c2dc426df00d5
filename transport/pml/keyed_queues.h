#pragma once

#include <cstdint>
#include <vector>

#include "runtime/intrusive_list.h"

namespace halyard::pml {

struct KeyedTag;
using KeyedLink = Link<KeyedTag>;

/// A first-in, first-out queue of links for each key, in an open-addressed hash table. Empty, it allocates nothing.
class KeyedQueues {
 public:
  using Key = std::uint64_t;

  bool empty() const { return used_ == 0; }
  KeyedLink* front(Key key) const { return empty() ? nullptr : slots_[place_of(key)].front; }

  void push_back(Key key, KeyedLink& link) {
    if (slots_per_key * std::size_t{used_} >= mask_) [[unlikely]]
      grow();
    Slot& slot = slots_[place_of(key)];
    if (slot.front != nullptr) return link.insert_before(*slot.front);
    link.make_ring();
    slot = {key, &link};
    ++used_;
  }

  void remove(Key key, KeyedLink& link) { remove_at(place_of(key), link); }

  /// Null if that key's queue is empty. Only for a table that is not empty.
  KeyedLink* pop_front(Key key) {
    const std::size_t place = place_of(key);
    KeyedLink* const link = slots_[place].front;
    if (link != nullptr) remove_at(place, *link);
    return link;
  }

  void for_each(const auto& visit) const {
    for (const Slot& slot : slots_) {
      for (const KeyedLink* link = slot.front; link != nullptr; link = link->next == slot.front ? nullptr : link->next)
        visit(*link);
    }
  }

 private:
  /// So sparse that keys seldom even touch, for the time goes into mispredicted probes.
  static constexpr std::size_t slots_per_key = 4;

  struct Slot {
    Key key = 0;
    KeyedLink* front = nullptr;  ///< Null in a vacant slot.
  };

  std::size_t home_of(Key key) const { return (key * 0x9e3779b97f4a7c15U) >> shift_; }
  std::size_t after(std::size_t place) const { return (place + 1) & mask_; }
  /// Of the key, or of the vacancy where it would go.
  std::size_t place_of(Key key) const {
    std::size_t place = home_of(key);
    while (slots_[place].front != nullptr && slots_[place].key != key) place = after(place);
    return place;
  }
  void remove_at(std::size_t place, KeyedLink& link) {
    if (link.next != &link) {
      if (slots_[place].front == &link) slots_[place].front = link.next;
      return link.unlink();
    }
    --used_;
    slots_[place].front = nullptr;
    if (slots_[after(place)].front != nullptr) close_hole(place);
  }
  void grow();
  void close_hole(std::size_t hole);

  std::vector<Slot> slots_;
  std::size_t mask_ = 0;
  std::uint32_t used_ = 0;
  int shift_ = 0;
};

}  // namespace halyard::pml
