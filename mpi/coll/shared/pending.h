#pragma once

// The two forms of a call on an area.

#include <exception>

#include "mpi/coll/shared/call.h"
#include "mpi/datatype/reprieve.h"
#include "mpi/p2p/pooled.h"
#include "mpi/p2p/request.h"

namespace halyard::mpi::coll::shared {

/// The request of a nonblocking call. All ranks make their calls in one order, and each waits for its turn at the area.
class Pending : public Request, pml::Task, Area::Waiter, public Link<Pending> {
 public:
  /// Goes as far as it can at once.
  static MPI_Request launch(std::unique_ptr<Pending> pending) {
    // Publishing can fail, so it comes before the site learns of the call.
    Pending& launched = *pending;
    MPI_Request handle = publish(std::move(pending));
    const bool is_first = launched.site_.queue.empty();
    launched.site_.queue.push_back(launched);
    if (is_first) launched.run();
    return handle;
  }

 protected:
  Pending(Site& site, Comm& comm) : Request(completion_, comm, Lifetime::once), site_(site) {}

  std::exception_ptr failure_;

 private:
  virtual bool advance() = 0;
  void on_ready() final { schedule(); }
  void run() final;

  pml::Operation completion_;
  Site& site_;
};

template <class Kind>
class PendingCall final : public Pending, public Pooled<PendingCall<Kind>> {
 public:
  PendingCall(Site& site, Comm& comm, bool has_posted, const auto&... arguments)
      : Pending(site, comm), call_(site, arguments...) {
    if (has_posted) call_.skip_posts();
    Kind::keep_types(kept_, site.size(), arguments...);
  }

  void check() const override {
    if (failure_) std::rethrow_exception(failure_);
    call_.throw_if_failed();
  }

 private:
  bool advance() override { return call_.advance(); }

  Kind call_;
  KeptTypes kept_;
};

void pass_milestone(const Area& area);
void wait_for_turn(Site& site);

/// Ends a blocking call, however it is left.
class Turn : Pinned {
 public:
  explicit Turn(Site& site) : area_(*site.area) {
    if (!site.queue.empty()) [[unlikely]]
      wait_for_turn(site);
  }
  ~Turn() { area_.end_call(); }

 private:
  Area& area_;
};

/// Runs `Kind(site, arguments...)` as the site's next call. The blocking form has no request.
template <class Kind>
[[gnu::always_inline]] inline MPI_Request run(Site& site, Comm& comm, Form form, const auto&... arguments) {
  Area& area = *site.area;
  if (area.is_at_milestone()) [[unlikely]]
    pass_milestone(area);
  const bool is_first = site.queue.empty();
  const auto find = [&](int member) __attribute__((always_inline)) {
    const Area::Post post = area.find(member, 0);
    return post.data == nullptr && form == Form::blocking && pml::spin_for_reply(area) ? area.find(member, 0) : post;
  };
  if (is_first && Kind::try_at_once(area, find, arguments...)) {
    area.end_call();
    return form == Form::blocking ? MPI_REQUEST_NULL : finished_request();
  }
  const bool has_posted = is_first && area.has_posted();
  if (form != Form::blocking) {
    return Pending::launch(std::make_unique<PendingCall<Kind>>(site, comm, has_posted, arguments...));
  }
  Kind call(site, arguments...);
  if (has_posted) call.skip_posts();
  const Reprieve reprieve;
  const Turn turn(site);
  while (!call.advance()) {
    if (!pml::spin_for_reply(area)) pml::wait(area);
  }
  call.throw_if_failed();
  return MPI_REQUEST_NULL;
}

}  // namespace halyard::mpi::coll::shared
