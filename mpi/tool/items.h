#pragma once

// The lists that a tool browses. Each is made on first use, never changes and is never destroyed, so indices hold for
// the life of the process.

#include <algorithm>
#include <functional>

#include "mpi/api/mpi_error.h"
#include "mpi/tool/objects.h"

namespace halyard::mpi::tool {

/// Of performance variables and events.
inline constexpr int tuner_level = 4;

/// What variables, event types and categories have in common.
struct Item {
  std::string name;
  std::string help;
  int level = 1;  ///< As a parameter's.
  Ref<Enumeration> enumeration = {};
  bool is_per_comm = false;
};

struct Control : Item {
  const Parameter* parameter;
};

/// A performance variable.
struct Measure : Item {
  int variable_class;
  /// A state or a counter has one value, which `read` gives. A counter's only ever rises.
  std::function<std::uint64_t()> read = {};
  /// A size belongs to a communicator.
  std::function<std::vector<unsigned>(Comm&)> read_sizes = {};
};

/// Its enumeration names the elements of its events.
struct EventType : Item {};

/// Indices into `event_types()`.
enum class EventKind { unexpected_insert, unexpected_remove, parameter_written, error_raised };

const std::vector<Control>& controls();
const std::vector<Measure>& measures();
const std::vector<EventType>& event_types();

/// Makes the counters keep the values that they have now.
void freeze_counters();

/// The communicator that a tool names in allocating a handle; empty if the item is bound to no object.
Ref<Comm> bound_comm(const Item& item, const void* object);

template <class T>
const T& item_at(const std::vector<T>& items, int index) {
  if (index < 0 || index >= std::ssize(items)) throw MpiError(MPI_T_ERR_INVALID_INDEX, "no item has index {}", index);
  return items[index];
}

template <class T>
int index_named(const std::vector<T>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &T::name);
  if (found == items.end()) throw MpiError(MPI_T_ERR_INVALID_NAME, "no item is named {}", name);
  return static_cast<int>(found - items.begin());
}

/// Sets an output, unless the tool has declined it.
template <class T>
void put(T* output, std::type_identity_t<T> value) {
  if (output != nullptr) *output = value;
}

/// With no buffer, or one of length 0, `length` gets the room needed; otherwise the room used. Both count the NUL.
void put_string(std::string_view text, char* buffer, int* length);

/// The outputs that the `get_info` functions share.
struct ItemOutputs {
  char* name;
  int* name_length;
  char* help;
  int* help_length;
  int* verbosity = nullptr;
  MPI_T_enum* enumeration = nullptr;
  int* bind = nullptr;
};

void put_item(const Item& item, const ItemOutputs& outputs);

}  // namespace halyard::mpi::tool
