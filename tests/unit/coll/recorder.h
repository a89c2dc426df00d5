#pragma once

#include <vector>

#include "mpi/coll/executor.h"

namespace halyard::mpi::coll {

/// An executor that only notes one rank's transfers and waits.
class Recorder {
 public:
  struct Step {
    enum Kind { send, receive, wait } kind;
    int partner = 0;
    Count bytes = 0;
    const Datatype* type = nullptr;
  };

  void send(const Partner& to, const Stream& data) { note(Step::send, to, data); }
  void receive(const Partner& from, const Stream& data) { note(Step::receive, from, data); }
  void exchange(const Partner& to, const Stream& sent, const Partner& from, const Stream& received) {
    send(to, sent);
    receive(from, received);
    wait();
  }
  void wait() { steps.push_back({Step::wait}); }
  void copy(const Stream& /*from*/, const Stream& /*to*/) {}
  void combine(const Reduction& /*reduction*/, const Data& /*left*/, const Data& /*right*/, const Data& /*out*/) {}
  void allow_short_messages() {}
  std::byte* scratch(std::size_t bytes) { return scratch_.take(bytes); }

  std::vector<Step> steps;

 private:
  void note(Step::Kind kind, const Partner& partner, const Stream& data) {
    steps.push_back({kind, partner.pattern.source, data.size(), data.type});
  }

  Scratch scratch_;
};

}  // namespace halyard::mpi::coll
