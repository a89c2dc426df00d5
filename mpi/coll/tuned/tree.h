#pragma once

#include <algorithm>
#include <bit>

#include "mpi/coll/team.h"

namespace halyard::mpi::coll::tuned {

struct Shape {
  enum class Kind { binomial, knomial, binary, chains };
  static constexpr int default_fanout = 4;

  Kind kind;
  int width = 0;

  static constexpr Shape binomial() { return {Kind::binomial}; }
  static constexpr Shape knomial(int radix) { return {Kind::knomial, radix < 2 ? default_fanout : radix}; }
  static constexpr Shape binary() { return {Kind::binary}; }
  /// So many chains hang from the root.
  static constexpr Shape chains(int number) { return {Kind::chains, number == 0 ? default_fanout : number}; }
  static constexpr Shape flat() { return chains(INT_MAX); }
};

/// This rank's place in a tree. In every shape its subtree is the `span()` ranks from its own on, round the ring, and
/// its children's subtrees follow each other. So a tree with rank 0 at the top can keep operands in order.
class Tree {
 public:
  [[gnu::always_inline]] Tree(const Team& team, int top, Shape shape) : team_(team), shape_(shape), span_(team.size()) {
    const int position = team.before(team.rank(), top);
    if (shape.kind != Shape::Kind::binomial) {
      descend_to(position);
    } else if (position != 0) {
      to_parent_ = position & -position;
      span_ = std::min(to_parent_, span_ - position);
    }
    children_ = count_children();
  }

  bool is_top() const { return to_parent_ == 0; }
  Partner parent() const { return team_.behind(to_parent_); }
  int span() const { return span_; }

  /// They are numbered from the nearest.
  int children() const { return children_; }
  Partner child(int index) const { return team_.ahead(distance_to(index)); }
  int distance_to(int index) const {
    return shape_.kind == Shape::Kind::binomial ? 1 << index : distance_in_other_shapes(index);
  }
  int span_of(int index) const { return (index + 1 < children_ ? distance_to(index + 1) : span_) - distance_to(index); }

 private:
  int count_children() const {
    return shape_.kind == Shape::Kind::binomial ? static_cast<int>(std::bit_width(static_cast<unsigned>(span_ - 1)))
                                                : children_in_other_shapes();
  }
  void descend_to(int position);
  int children_in_other_shapes() const;
  int distance_in_other_shapes(int index) const;

  const Team& team_;
  Shape shape_;
  int span_;
  int to_parent_ = 0;
  int children_ = 0;
};

}  // namespace halyard::mpi::coll::tuned
