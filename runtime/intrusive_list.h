#pragma once

#include "runtime/owned.h"

namespace halyard {

/// A base of objects that can be in a ring of such objects. `Tag` tells apart an object's several links.
template <class Tag>
struct Link {
  Link* previous;
  Link* next;

  void make_ring() { previous = next = this; }
  void insert_before(Link& position) {
    previous = position.previous;
    next = &position;
    previous->next = this;
    position.previous = this;
  }
  void unlink() {
    previous->next = next;
    next->previous = previous;
  }
};

/// A list that never allocates, of objects that it does not own.
template <class T, class Tag = T>
class IntrusiveList : Pinned {
 public:
  constexpr IntrusiveList() : end_{&end_, &end_} {}

  bool empty() const { return end_.next == &end_; }
  /// These four give null past either end.
  T* front() const { return item(end_.next); }
  T* back() const { return item(end_.previous); }
  T* after(const Link<Tag>& link) const { return item(link.next); }
  T* before(const Link<Tag>& link) const { return item(link.previous); }

  void push_back(Link<Tag>& link) { link.insert_before(end_); }
  static void remove(Link<Tag>& link) { link.unlink(); }

 private:
  T* item(Link<Tag>* link) const { return link == &end_ ? nullptr : static_cast<T*>(link); }

  Link<Tag> end_;
};

}  // namespace halyard
