#include "mpi/coll/schedule.h"

namespace halyard::mpi::coll {

/// Steps hold on to their datatypes and operations, which the application may free meanwhile.
struct Schedule::Step : halyard::Pinned {
  virtual ~Step() = default;
  virtual void begin(Schedule& schedule) = 0;
  /// Whether the step has finished. If not, the schedule will run when it has.
  virtual bool settle(Schedule& /*schedule*/) { return true; }
  /// Of a step that has begun.
  virtual Awaited awaited() { return {}; }

  Step* next = nullptr;
  bool waits = false;  ///< For all earlier steps.
};

namespace {

// Only the transfer that holds a schedule up is given a follower, so a round costs as few runs as possible.
bool is_done_else_wake(pml::Operation& operation, pml::Task& task) {
  operation.follower = operation.done ? nullptr : &task;
  return operation.done;
}

}  // namespace

struct Schedule::SendStep final : Step {
  SendStep(const pml::Address& to, const Stream& data) : to_(to), buffer_(data.buffer), type_(*data.type) {}

  void begin(Schedule& /*schedule*/) override {
    send_.done = pml::try_send(to_, buffer_);
    if (!send_.done) pml::start_send(send_, to_, buffer_);
  }
  bool settle(Schedule& schedule) override { return is_done_else_wake(send_, schedule); }
  Awaited awaited() override { return {.send = send_.done ? nullptr : &send_}; }

 private:
  pml::Address to_;
  layout::Buffer buffer_;
  Ref<Datatype> type_;
  pml::Send send_;
};

struct Schedule::ReceiveStep final : Step {
  ReceiveStep(pml::Pattern from, const Stream& data) : from_(from), buffer_(data.buffer), type_(*data.type) {}

  void begin(Schedule& schedule) override {
    pml::start_receive(receive_, schedule.comm()->matcher(pml::Lane::collective), from_, buffer_);
  }
  bool settle(Schedule& schedule) override {
    if (!is_done_else_wake(receive_, schedule)) return false;
    schedule.sizes_.note(receive_.outcome, buffer_.size);
    return true;
  }
  Awaited awaited() override { return {.receive = is_unmatched(receive_) ? &receive_ : nullptr}; }

 private:
  pml::Pattern from_;
  layout::Buffer buffer_;
  Ref<Datatype> type_;
  pml::Receive receive_;
};

Schedule::Schedule(Comm& comm, Form form)
    : Request(completion_, comm, form == Form::persistent ? Lifetime::persistent : Lifetime::once) {}

Schedule::~Schedule() {
  while (first_ != nullptr) std::destroy_at(std::exchange(first_, first_->next));
}

template <class Kind, class... Arguments>
void Schedule::add(Arguments&&... arguments) {
  Step* step = new (scratch_.take(sizeof(Kind))) Kind(std::forward<Arguments>(arguments)...);
  step->waits = std::exchange(waits_next_, false);
  *std::exchange(end_, &step->next) = step;
}

template <class Action>
void Schedule::add_local(Action action) {
  struct LocalStep final : Step {
    explicit LocalStep(Action&& recorded) : action(std::move(recorded)) {}
    void begin(Schedule& /*schedule*/) override { action(); }
    Action action;
  };
  add<LocalStep>(std::move(action));
}

void Schedule::send(const Partner& to, const Stream& data) { add<SendStep>(to.address, data); }

void Schedule::receive(const Partner& from, const Stream& data) { add<ReceiveStep>(from.pattern, data); }

// The send goes first, as in a blocking exchange.
void Schedule::exchange(const Partner& to, const Stream& sent, const Partner& from, const Stream& received) {
  send(to, sent);
  receive(from, received);
  wait();
}

void Schedule::copy(const Stream& from, const Stream& to) {
  add_local([this, from = from.buffer, to = to.buffer, from_type = Ref(*from.type), to_type = Ref(*to.type)] {
    sizes_.copy(from, to);
  });
}

void Schedule::combine(const Reduction& reduction, const Data& left, const Data& right, const Data& out) {
  add_local([reduction = reduction, left = left.address, right = right.address, out] {
    reduction.combine(left, right, out.address, out.count);
  });
}

void Schedule::call(std::function<void()> function) { add_local(std::move(function)); }

MPI_Request Schedule::launch(std::unique_ptr<Schedule> schedule) {
  // Publishing can fail, so it comes before the transports learn of any step.
  Schedule& launched = *schedule;
  MPI_Request handle = publish(std::move(schedule));
  if (!launched.is_persistent()) launched.start();
  return handle;
}

void Schedule::start() {
  sizes_.clear();
  failure_ = nullptr;
  unsettled_ = next_ = first_;
  run();
}

void Schedule::check() const {
  if (failure_) std::rethrow_exception(failure_);
  sizes_.throw_if_failed();
}

bool Schedule::settle() {
  for (; unsettled_ != next_; unsettled_ = unsettled_->next) {
    if (!unsettled_->settle(*this)) return false;
  }
  return true;
}

Underway::Awaited Schedule::awaited() { return unsettled_ == next_ ? Awaited{} : unsettled_->awaited(); }

void Schedule::cancel_transfers() {
  for (Step* step = unsettled_; step != next_; step = step->next) {
    const auto [receive, send] = step->awaited();
    if (receive != nullptr) pml::cancel(*receive);
    if (send != nullptr) pml::cancel(*send);
  }
}

void Schedule::run() {
  try {
    for (; next_ != nullptr && !failure_; next_ = next_->next) {
      if (next_->waits && !settle()) return;
      if (next_->waits && sizes_.is_fatal_on(*comm())) break;
      next_->begin(*this);
    }
  } catch (const std::exception&) {
    failure_ = std::current_exception();
  }
  if (settle()) completion_.finish();
}

}  // namespace halyard::mpi::coll
