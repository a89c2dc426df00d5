#include "mpi/coll/tuned/tree.h"

namespace halyard::mpi::coll::tuned {

void Tree::descend_to(int position) {
  while (position != 0) {
    if (shape_.kind == Shape::Kind::chains && !is_top()) {
      span_ -= position;
      to_parent_ = 1;
      return;
    }
    // Finds the last child that is not past the position.
    children_ = count_children();
    int index = 0;
    for (int end = children_; end - index > 1;) {
      const int middle = index + (end - index) / 2;
      (distance_to(middle) <= position ? index : end) = middle;
    }
    const int distance = distance_to(index);
    span_ = span_of(index);
    to_parent_ = distance;
    position -= distance;
  }
}

int Tree::children_in_other_shapes() const {
  const int below = span_ - 1;
  if (shape_.kind == Shape::Kind::binary) return std::min(below, 2);
  if (shape_.kind == Shape::Kind::chains) return std::min(below, is_top() ? shape_.width : 1);
  Count children = 0;
  for (Count unit = 1; unit < span_; unit *= shape_.width) children += std::min<Count>(shape_.width - 1, below / unit);
  return static_cast<int>(children);
}

int Tree::distance_in_other_shapes(int index) const {
  if (shape_.kind != Shape::Kind::knomial) {
    // The children share the ranks below evenly.
    const int below = span_ - 1;
    return 1 + index * (below / children_) + std::min(index, below % children_);
  }
  int unit = 1;
  for (; index >= shape_.width - 1; index -= shape_.width - 1) unit *= shape_.width;
  return (index + 1) * unit;
}

}  // namespace halyard::mpi::coll::tuned
