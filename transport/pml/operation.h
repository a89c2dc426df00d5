#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/intrusive_list.h"
#include "runtime/owned.h"

namespace halyard::pml {

/// Work that is put off until no transport is in the middle of a call, so that it may start operations or free them.
class Task : Pinned, public Link<Task> {
 public:
  /// Queues the task, unless it is queued already. It runs within the next round of progress.
  void schedule();
  /// May delete the task. Must not wait or throw.
  virtual void run() = 0;

  static bool any_queued() { return !queue_.empty(); }
  static void run_queued();

 protected:
  /// Takes the task off the queue if it is there.
  ~Task();

 private:
  static inline constinit IntrusiveList<Task> queue_;
  bool queued_ = false;
};

inline constexpr int any_source = -1;
inline constexpr int any_tag = -2;

struct Outcome {
  int source = any_source;
  int tag = any_tag;
  std::size_t received = 0;  ///< Bytes stored.
  std::size_t offered = 0;   ///< Bytes sent, which is more if the receive was too short.

  bool truncated() const { return offered > received; }
};

/// Something that finishes later. It must stay where it is until `done`.
struct Operation : Pinned {
  bool done = false;
  bool cancelled = false;
  Task* follower = nullptr;  ///< Scheduled on finishing, which may be before the starting call returns.
  Outcome outcome;

  void reset() {
    done = false;
    cancelled = false;
  }
  void finish() {
    done = true;
    if (follower != nullptr) follower->schedule();
  }
};

}  // namespace halyard::pml
