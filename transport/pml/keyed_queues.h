#pragma once

#include <bit>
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
  void push_back(Key key, KeyedLink& link);
  void remove(Key key, KeyedLink& link);

 private:
  struct Slot {
    Key key = 0;
    KeyedLink* front = nullptr;  ///< Null in a vacant slot.
  };

  std::size_t home_of(Key key) const { return (key * 0x9e3779b97f4a7c15U) >> shift_; }
  std::size_t after(std::size_t place) const { return (place + 1) & (slots_.size() - 1); }
  /// Of the key, or of the vacancy where it would go.
  std::size_t place_of(Key key) const {
    std::size_t place = home_of(key);
    while (slots_[place].front != nullptr && slots_[place].key != key) place = after(place);
    return place;
  }
  void grow();
  void vacate(std::size_t hole);

  std::vector<Slot> slots_;
  std::uint32_t used_ = 0;
  int shift_ = 0;
};

}  // namespace halyard::pml
