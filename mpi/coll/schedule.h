#pragma once

#include <exception>
#include <functional>

#include "mpi/coll/underway.h"
#include "mpi/p2p/request.h"

namespace halyard::mpi::coll {

/// The executor of nonblocking and persistent collectives, and their request. It records the steps, in its scratch
/// space, and goes through them on each start, as far as it can without waiting; finished transfers move it on.
class Schedule final : public Request, public Underway, pml::Task {
 public:
  Schedule(Comm& comm, Form form);
  ~Schedule() override;

  void send(const Partner& to, const Stream& data);
  void receive(const Partner& from, const Stream& data);
  void exchange(const Partner& to, const Stream& sent, const Partner& from, const Stream& received);
  void wait() { waits_next_ = true; }
  void copy(const Stream& from, const Stream& to);
  void combine(const Reduction& reduction, const Data& left, const Data& right, const Data& out);
  void allow_short_messages() { sizes_.allow_short_messages(); }
  std::byte* scratch(std::size_t bytes) { return scratch_.take(bytes); }
  /// A local step of any kind. It must not wait.
  void call(std::function<void()> function);

  /// Ends the recording, and starts the request unless it is persistent.
  static MPI_Request launch(std::unique_ptr<Schedule> schedule);

  void start() override;
  void check() const override;

 private:
  struct Step;
  struct SendStep;
  struct ReceiveStep;

  template <class Kind, class... Arguments>
  void add(Arguments&&... arguments);
  template <class Action>
  void add_local(Action action);
  void run() override;
  bool settle();
  Awaited awaited() override;
  bool has_started_all() const override { return next_ == nullptr && !is_persistent(); }
  void cancel_transfers() override;

  pml::Operation completion_;
  Scratch scratch_;
  std::exception_ptr failure_;

  Step* first_ = nullptr;
  Step** end_ = &first_;
  bool waits_next_ = false;

  Step* unsettled_ = nullptr;  ///< The steps from here up to `next_` are begun, and may not have finished.
  Step* next_ = nullptr;
};

}  // namespace halyard::mpi::coll
