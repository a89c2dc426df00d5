#include "mpi/tool/delivery.h"

#include "mpi/comm/comm.h"
#include "mpi/tool/hooks.h"
#include "runtime/cpu.h"
#include "runtime/wait/library_lock.h"

namespace halyard::mpi::tool {
namespace {

/// Per registration. Further events are dropped, and counted.
constexpr std::size_t most_waiting = 65536;

constinit bool is_delivering = false;
constinit int bound_registrations = 0;

/// Of those that are safe enough, the standard wants the least safe. Null if there is none.
const EventRegistration::Callback* callback_for(const EventRegistration& registration, MPI_T_cb_safety required) {
  for (std::size_t level = 0; level < registration.callbacks.size(); ++level) {
    const auto& callback = registration.callbacks[level];
    if (EventRegistration::safeties[level] >= required && callback.function != nullptr) return &callback;
  }
  return nullptr;
}

void enqueue(EventRegistration& registration, EventKind kind, const Event::Elements& elements) noexcept {
  if (registration.is_closed || registration.type != &event_types()[static_cast<int>(kind)]) return;
  if (callback_for(registration, MPI_T_CB_REQUIRE_NONE) == nullptr || registration.waiting.size() == most_waiting) {
    ++registration.dropped;
    return;
  }
  try {
    registration.waiting.push_back({now_ns(), elements});
  } catch (const std::bad_alloc&) {
    ++registration.dropped;
  }
}

/// Runs between polls, where callbacks must not communicate.
struct Courier final : pml::Task {
  void run() override { deliver(MPI_T_CB_REQUIRE_MPI_RESTRICTED); }
};

/// Never destroyed, as MPI may be called from exit handlers.
constinit Courier* courier = nullptr;

void observe_queue(const pml::Matcher& matcher, const pml::Unexpected& message, bool joins) noexcept {
  EventRegistration::for_each([&](EventRegistration& registration) {
    if (!registration.comm || &registration.comm->matcher(pml::Lane::application) != &matcher) return;
    enqueue(registration, joins ? EventKind::unexpected_insert : EventKind::unexpected_remove,
            {message.source, message.tag, static_cast<MPI_Count>(pml::describe(message).offered)});
    courier->schedule();
  });
}

bool has_deliverable(const EventRegistration& registration, MPI_T_cb_safety required) {
  return !registration.waiting.empty() && callback_for(registration, required) != nullptr;
}

bool has_drops_to_report(const EventRegistration& registration) {
  return registration.dropped != 0 && registration.on_dropped != nullptr;
}

/// The handler of drops has no level of its own, so it runs only where the registration's other callbacks could.
bool is_due(const EventRegistration& registration, MPI_T_cb_safety required) {
  const bool may_report = required == MPI_T_CB_REQUIRE_NONE || callback_for(registration, required) != nullptr;
  return registration.is_closed || has_deliverable(registration, required) ||
         (may_report && has_drops_to_report(registration));
}

/// Runs at most one callback of a registration that is due, since any callback may change everything.
void serve(EventRegistration& registration, MPI_T_cb_safety required) {
  MPI_T_event_registration handle = handle_of(registration);
  if (has_drops_to_report(registration)) {
    const auto* const callback = callback_for(registration, required);
    call_unlocked(*registration.on_dropped, std::exchange(registration.dropped, 0), handle, 0, required,
                  callback != nullptr ? callback->state : nullptr);
  } else if (has_deliverable(registration, required)) {
    const auto [function, state] = *callback_for(registration, required);
    EventInstance instance(*registration.type, registration.waiting.front());
    registration.waiting.pop_front();
    call_unlocked(function, handle_of(instance), handle, required, state);
  } else if (!registration.waiting.empty()) {
    registration.dropped += std::ssize(std::exchange(registration.waiting, {}));
  } else if (auto* const on_freed = std::exchange(registration.on_freed, nullptr)) {
    call_unlocked(on_freed, handle, required, registration.freed_state);
  } else {
    withdraw(registration);
  }
}

EventRegistration* next_due(MPI_T_cb_safety required) {
  EventRegistration* due = nullptr;
  EventRegistration::for_each([&](EventRegistration& registration) {
    if (due == nullptr && is_due(registration, required)) due = &registration;
  });
  return due;
}

}  // namespace

void bind(EventRegistration& registration, Ref<Comm> comm) {
  if (!comm) return;
  if (courier == nullptr) courier = new Courier;
  registration.comm = std::move(comm);
  ++bound_registrations;
  pml::Matcher::observer = observe_queue;
}

void unbind(EventRegistration& registration) {
  if (!registration.comm) return;
  if (--bound_registrations == 0) pml::Matcher::observer = nullptr;
  registration.comm = {};
}

void close(EventRegistration& registration) {
  registration.is_closed = true;
  unbind(registration);
}

void raise(EventKind kind, const Event::Elements& elements) {
  EventRegistration::for_each([&](EventRegistration& registration) { enqueue(registration, kind, elements); });
}

void deliver(MPI_T_cb_safety required) {
  if (is_delivering) return;
  struct Turn : Pinned {
    Turn() { is_delivering = true; }
    ~Turn() { is_delivering = false; }
  } const turn;
  while (EventRegistration* const registration = next_due(required)) serve(*registration, required);
}

void note_error(int error_class, int code) {
  raise(EventKind::error_raised, {error_class, code});
  deliver(MPI_T_CB_REQUIRE_MPI_RESTRICTED);
}

}  // namespace halyard::mpi::tool
