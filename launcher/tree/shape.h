#pragma once

namespace halyard::launcher {

/// The shape of a job's tree. Nodes are numbered level by level, so it grows at its end and needs no table.
struct Tree {
  /// mpirun's own host.
  static constexpr int root = 0;
  /// Not a node, but the root's parent: the part of mpirun that decides.
  static constexpr int job = -1;
  /// As a destination, from the job.
  static constexpr int everyone = -2;

  int radix = 1;

  int parent_of(int node) const { return node == root ? job : (node - 1) / radix; }

  /// The child of `node` under which `target` is, or else the parent of `node`.
  int next_step(int node, int target) const {
    for (; target > node; target = parent_of(target)) {
      if (parent_of(target) == node) return target;
    }
    return parent_of(node);
  }

  /// Whether `target` is `node` or below it.
  bool contains(int node, int target) const { return target == node || next_step(node, target) > node; }
};

}  // namespace halyard::launcher
