#include "transport/pml/operation.h"

#include <utility>

namespace halyard::pml {

void Task::schedule() {
  if (!std::exchange(queued_, true)) queue_.push_back(*this);
}

Task::~Task() {
  if (queued_) queue_.remove(*this);
}

void Task::run_queued() {
  while (Task* const task = queue_.front()) {
    queue_.remove(*task);
    task->queued_ = false;
    task->run();
  }
}

}  // namespace halyard::pml
