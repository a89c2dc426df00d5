#include "mpi/coll/underway.h"

#include <bit>
#include <chrono>
#include <list>

#include "mpi/errors/errhandler.h"
#include "runtime/param/param.h"

namespace halyard::mpi::coll {
namespace {

const Param<int> inquiry_delay{{
    .name = "coll_base_inquiry_delay",
    .help = "Seconds that a collective waits for a rank before asking it whether they disagree (0: never)",
    .default_value = 3,
    .range = {.min = 0},
    .level = 6,
    .scope = Scope::local,
}};

/// A question, and with a verdict its answer. All fields are sent as 32-bit integers.
struct Inquiry {
  std::int32_t verdict = 0;  ///< A `Disagreement`.
  std::int32_t tag = 0;
  std::int32_t is_about_send = 0;
  struct Party {
    pml::ContextId context = 0;
    std::int32_t rank = 0;
    std::int32_t algorithm = 0;
  } asker, asked;

  layout::Buffer buffer() {
    return resolve<Datatype>(MPI_INT32_T, "MPI_INT32_T").buffer(this, sizeof *this / sizeof(std::int32_t));
  }
};

}  // namespace

/// Inquiries travel among the collectives of MPI_COMM_SELF, which have no messages of their own, and whose context is
/// the same in every process. They keep their order with all other messages between two processes.
class Inquirer final : pml::Task {
 public:
  Inquirer() {
    incoming_.follower = this;
    listen();
  }

  void close() {
    is_open_ = false;
    pml::cancel(incoming_);
  }

  void while_asleep() {
    const auto now = std::chrono::steady_clock::now();
    if (Underway::all_.empty() || now < next_second_ || inquiry_delay.get() == 0) return;
    // Sleeps of a second can end a little early.
    next_second_ = now + std::chrono::milliseconds(900);
    for (Underway* call = Underway::all_.front(); call != nullptr; call = Underway::all_.after(*call)) {
      const Underway::Awaited awaited = call->awaited();
      const bool waits = awaited.receive != nullptr || awaited.send != nullptr;
      call->seconds_asleep_ = waits ? call->seconds_asleep_ + 1 : 0;
      has_questions_ |= is_due(*call);
    }
    if (has_questions_) schedule();
  }

 private:
  static constexpr int inquiry_tag = -3;

  struct Outgoing {
    Inquiry inquiry;
    pml::Send send;
  };

  /// The pauses double, so that a rank that computes for hours is left few questions.
  static bool is_due(const Underway& call) {
    const auto delay = static_cast<unsigned>(inquiry_delay.get());
    const unsigned seconds = call.seconds_asleep_ - 1;
    return call.seconds_asleep_ != 0 && delay != 0 && seconds % delay == 0 && std::has_single_bit(seconds / delay);
  }

  static Underway* find_call(pml::ContextId context, int tag) {
    for (Underway* call = Underway::all_.front(); call != nullptr; call = Underway::all_.after(*call)) {
      if (call->enlisted_->context_id() == context && Team::is_same_call(call->tag_, tag)) return call;
    }
    return nullptr;
  }

  void run() override {
    if (!is_open_) return;
    for (; incoming_.done; listen())
      received_.verdict == 0 ? answer(received_, incoming_.outcome.source) : give_up(received_);
    if (!std::exchange(has_questions_, false)) return;
    for (Underway* call = Underway::all_.front(); call != nullptr; call = Underway::all_.after(*call)) {
      if (is_due(*call)) ask(*call);
    }
  }

  void listen() {
    pml::start_receive(incoming_, self_.matcher(pml::Lane::collective), {pml::any_source, inquiry_tag},
                       received_.buffer());
  }

  void send(pml::PeerId peer, const Inquiry& inquiry) {
    outgoing_.remove_if([](const Outgoing& it) { return it.send.done; });
    Outgoing& it = outgoing_.emplace_back();
    it.inquiry = inquiry;
    const pml::ContextId context = pml::in_lane(self_.context_id(), pml::Lane::collective);
    pml::start_send(it.send, {peer, context, static_cast<int>(pml::own_id), inquiry_tag}, it.inquiry.buffer());
  }

  void ask(Underway& call) {
    const Comm& comm = *call.enlisted_;
    const auto [receive, sent] = call.awaited();
    if (receive == nullptr && sent == nullptr) return;
    const pml::Address to = sent != nullptr ? sent->to : Team::address_of_sender(comm, receive->pattern);
    if (!Team::is_same_call(call.tag_, to.tag)) return;
    send(to.peer, {.tag = to.tag,
                   .is_about_send = sent != nullptr ? 1 : 0,
                   .asker = {comm.context_id(), comm.rank(), call.algorithm_},
                   .asked = {to.context - static_cast<pml::ContextId>(pml::Lane::collective),
                             sent != nullptr ? MPI_UNDEFINED : receive->pattern.source}});
  }

  void answer(Inquiry inquiry, pml::PeerId asker) {
    const Disagreement verdict = judge(inquiry);
    inquiry.verdict = static_cast<std::int32_t>(verdict);
    if (verdict != Disagreement::none) send(asker, inquiry);
  }

  /// Fills in this rank's part of the inquiry.
  static Disagreement judge(Inquiry& inquiry) {
    Comm* const comm = Comm::find(inquiry.asked.context);
    // What was sent to a communicator that is gone has been discarded, which ends the send.
    if (comm == nullptr) return inquiry.is_about_send != 0 ? Disagreement::none : Disagreement::nothing_sent;
    if (!Team::has_begun(*comm, inquiry.tag)) return Disagreement::none;
    inquiry.asked.rank = comm->rank();
    if (const Underway* call = find_call(inquiry.asked.context, inquiry.tag)) {
      inquiry.asked.algorithm = call->algorithm_;
      if (call->algorithm_ != inquiry.asker.algorithm) return Disagreement::algorithm;
      if (!call->has_started_all()) return Disagreement::none;
    }
    if (inquiry.is_about_send == 0) return Disagreement::nothing_sent;
    const bool is_unmatched =
        pml::find_message(comm->matcher(pml::Lane::collective), {inquiry.asker.rank, inquiry.tag}) != nullptr;
    return is_unmatched ? Disagreement::nothing_expected : Disagreement::none;
  }

  static void give_up(const Inquiry& answer) {
    Underway* const call = find_call(answer.asker.context, answer.tag);
    if (call == nullptr) return;
    const auto verdict = static_cast<Disagreement>(answer.verdict);
    const auto [receive, sent] = call->awaited();
    const Comm& comm = *call->enlisted_;
    const pml::Pattern asked{answer.asked.rank, answer.tag};
    const bool awaits_message = receive != nullptr && receive->pattern.matches(asked.source, asked.tag);
    // All that the other rank did send has come before its answer, and may well have ended the wait.
    if (verdict == Disagreement::nothing_sent && !awaits_message) return;
    call->sizes_.note(verdict, asked.source, answer.asked.algorithm, answer.asker.algorithm);
    if (comm.errhandler()->is_fatal()) return call->cancel_transfers();
    call->seconds_asleep_ = 0;
    if (awaits_message) pml::cancel(*receive);
    if (sent != nullptr && sent->to.peer == Team::address_of_sender(comm, asked).peer) pml::cancel(*sent);
  }

  Comm& self_ = resolve<Comm>(MPI_COMM_SELF, "MPI_COMM_SELF");
  bool is_open_ = true;
  bool has_questions_ = false;
  std::chrono::steady_clock::time_point next_second_;
  Inquiry received_;
  pml::Receive incoming_;
  std::list<Outgoing> outgoing_;
};

namespace {

// Never destroyed, since the transports may point to it for as long as they live.
Inquirer* inquirer = nullptr;

}  // namespace

void start_inquiries() {
  inquirer = new Inquirer;
  pml::while_asleep = [] { inquirer->while_asleep(); };
}

void stop_asking() { pml::while_asleep = nullptr; }

void stop_inquiries() { inquirer->close(); }

}  // namespace halyard::mpi::coll
