#pragma once

// What MPI_T's handles name, and what its entry points need besides.

#include <array>
#include <deque>
#include <exception>
#include <string>
#include <vector>

#include "mpi/api/types.h"
#include "runtime/intrusive_list.h"

namespace halyard {
class Parameter;
}

namespace halyard::mpi {
namespace tool {

struct Measure;
struct EventType;

/// All objects of such a class can be found, as the last MPI_T_finalize has to free those that the tool has left.
template <class T>
class Listed : public Object, public Link<T> {
 public:
  Listed() { all_.push_back(*this); }
  ~Listed() override { all_.remove(*this); }

  /// Oldest first. `visit` may free the object that it is given, but no other.
  static void for_each(const auto& visit) {
    for (T* next = all_.front(); next != nullptr;) visit(*std::exchange(next, all_.after(*next)));
  }

 private:
  static inline constinit IntrusiveList<T> all_;
};

struct Event {
  using Elements = std::array<MPI_Count, 3>;

  Count time;
  Elements elements;
};

}  // namespace tool

struct Enumeration : Object {
  struct Item {
    std::string_view name;
    int value;
  };

  std::string name;
  std::vector<Item> items;
};
HALYARD_HANDLES(Enumeration, MPI_T_enum, MPI_T_ENUM_NULL, "enumeration", MPI_T_ERR_INVALID_HANDLE);

struct ControlHandle : tool::Listed<ControlHandle> {
  const Parameter* parameter = nullptr;
  int index = 0;
  int count = 1;  ///< Elements in the tool's buffer.
};
HALYARD_HANDLES(ControlHandle, MPI_T_cvar_handle, MPI_T_CVAR_HANDLE_NULL, "handle", MPI_T_ERR_INVALID_HANDLE);

struct PerformanceSession : tool::Listed<PerformanceSession> {};
HALYARD_HANDLES(PerformanceSession, MPI_T_pvar_session, MPI_T_PVAR_SESSION_NULL, "session", MPI_T_ERR_INVALID_SESSION);

struct PerformanceHandle : tool::Listed<PerformanceHandle> {
  const tool::Measure* measure = nullptr;
  const PerformanceSession* session = nullptr;
  Ref<Comm> comm;  ///< If it is bound to one, until MPI_Finalize.

  /// A counter's value is `counted`, plus, while it is started, what the library has counted since `started_at`.
  bool is_started = false;
  std::uint64_t counted = 0;
  std::uint64_t started_at = 0;
};
HALYARD_HANDLES(PerformanceHandle, MPI_T_pvar_handle, MPI_T_PVAR_HANDLE_NULL, "handle", MPI_T_ERR_INVALID_HANDLE);

struct EventRegistration : tool::Listed<EventRegistration> {
  struct Callback {
    MPI_T_event_cb_function* function = nullptr;
    void* state = nullptr;
  };
  static constexpr std::array safeties{MPI_T_CB_REQUIRE_NONE, MPI_T_CB_REQUIRE_MPI_RESTRICTED,
                                       MPI_T_CB_REQUIRE_THREAD_SAFE, MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE};

  const tool::EventType* type = nullptr;
  Ref<Comm> comm;  ///< If it is bound to one, until MPI_Finalize.
  std::array<Callback, safeties.size()> callbacks;
  MPI_T_event_dropped_cb_function* on_dropped = nullptr;

  std::deque<tool::Event> waiting;
  Count dropped = 0;

  /// The tool has freed it. Its handle is withdrawn once its last callbacks have run.
  bool is_closed = false;
  MPI_T_event_free_cb_function* on_freed = nullptr;
  void* freed_state = nullptr;
};
HALYARD_HANDLES(EventRegistration, MPI_T_event_registration, nullptr, "registration", MPI_T_ERR_INVALID_HANDLE);

/// Lives for one callback.
struct EventInstance : Object {
  EventInstance(const tool::EventType& type, const tool::Event& event) : type(type), event(event) {}

  const tool::EventType& type;
  tool::Event event;
};
HALYARD_HANDLES(EventInstance, MPI_T_event_instance, nullptr, "event", MPI_T_ERR_INVALID_HANDLE);

/// Throws unless MPI_T is initialised. Then delivers the events that have waited for a moment when callbacks may do
/// anything.
void enter_tool_call();

/// MPI_T has a few codes of its own, and no messages.
int tool_error_code(const std::exception& failure);

}  // namespace halyard::mpi
