// The types of event, their one source, and the calls that register for them and read them.

#include <cstring>

#include "mpi/api/arguments.h"
#include "mpi/api/tool.h"
#include "mpi/info/info.h"
#include "mpi/tool/delivery.h"
#include "runtime/cpu.h"

namespace halyard::mpi {
namespace tool {
namespace {

EventType event_type(const char* name, const char* help, bool is_per_comm,
                     std::initializer_list<std::string_view> elements) {
  auto enumeration = make_ref<Enumeration>();
  enumeration->name = name;
  for (const std::string_view element : elements) {
    enumeration->items.push_back({element, static_cast<int>(enumeration->items.size())});
  }
  return {{name, help, tuner_level, enumeration, is_per_comm}};
}

int element_count(const EventType& type) { return static_cast<int>(type.enumeration->items.size()); }

void check_source(int index) {
  if (index != 0) throw MpiError(MPI_T_ERR_INVALID_INDEX, "no source has index {}", index);
}

EventRegistration& still_open(EventRegistration& registration) {
  if (registration.is_closed) throw MpiError(MPI_T_ERR_INVALID_HANDLE, "the registration was freed");
  return registration;
}

EventRegistration::Callback& callback_at(EventRegistration& registration, MPI_T_cb_safety safety) {
  const auto& safeties = EventRegistration::safeties;
  const auto* const found = std::ranges::find(safeties, safety);
  if (found == safeties.end()) throw MpiError(MPI_T_ERR_INVALID, "cb_safety is no MPI_T_CB_REQUIRE_ constant");
  return still_open(registration).callbacks[found - safeties.begin()];
}

/// No hint steers events, so those given are ignored, as the standard allows, and none is reported as in use.
Ref<Info> hints_in_use() { return make_ref<Info>(); }

}  // namespace

const std::vector<EventType>& event_types() {
  // In the order of `EventKind`.
  static const auto* const list = new std::vector{
      event_type("pml_ob1_unexpected_insert", "A message has arrived before its receive", true,
                 {"source", "tag", "bytes"}),
      event_type("pml_ob1_unexpected_remove", "A message that waited for its receive was matched or cancelled", true,
                 {"source", "tag", "bytes"}),
      event_type("mca_parameter_written", "A control variable was written", false, {"cvar_index"}),
      event_type("mpi_error_raised", "An MPI call has failed, and its error handler is about to be called", false,
                 {"error_class", "error_code"}),
  };
  return *list;
}

}  // namespace tool

int t_source_get_num() { return 1; }

void t_source_get_info(int source_index, char* name, int* name_len, char* desc, int* desc_len,
                       MPI_T_source_order* ordering, MPI_Count* ticks_per_second, MPI_Count* max_ticks,
                       MPI_Info* info) {
  tool::check_source(source_index);
  tool::put_item({"process", "This process, by the clock of MPI_Wtime"}, {name, name_len, desc, desc_len});
  // Each registration gets its events in order, but one's may wait while another's are delivered.
  tool::put(ordering, MPI_T_SOURCE_UNORDERED);
  tool::put(ticks_per_second, std::nano::den);
  tool::put(max_ticks, INT64_MAX);
  if (info != nullptr) *info = publish(tool::hints_in_use());
}

Count t_source_get_timestamp(int source_index) {
  tool::check_source(source_index);
  return now_ns();
}

int t_event_get_num() { return static_cast<int>(tool::event_types().size()); }

int t_event_get_index(std::string_view name) { return tool::index_named(tool::event_types(), name); }

void t_event_get_info(int event_index, char* name, int* name_len, int* verbosity, MPI_Datatype* array_of_datatypes,
                      MPI_Aint* array_of_displacements, int* num_elements, MPI_T_enum* enumtype, MPI_Info* info,
                      char* desc, int* desc_len, int* bind) {
  const tool::EventType& type = tool::item_at(tool::event_types(), event_index);
  tool::put_item(type, {name, name_len, desc, desc_len, verbosity, enumtype, bind});
  const int room = num_elements != nullptr ? std::exchange(*num_elements, tool::element_count(type)) : 0;
  for (int element = 0; element < std::min(room, tool::element_count(type)); ++element) {
    if (array_of_datatypes != nullptr) array_of_datatypes[element] = MPI_COUNT;
    if (array_of_displacements != nullptr) array_of_displacements[element] = element * MPI_Aint{sizeof(MPI_Count)};
  }
  if (info != nullptr) *info = publish(tool::hints_in_use());
}

Ref<EventRegistration> t_event_handle_alloc(int event_index, void* obj_handle, const Info* /*info*/) {
  const tool::EventType& type = tool::item_at(tool::event_types(), event_index);
  auto registration = make_ref<EventRegistration>();
  registration->type = &type;
  tool::bind(*registration, tool::bound_comm(type, obj_handle));
  return registration;
}

void t_event_handle_free(EventRegistration& event_registration, void* user_data,
                         MPI_T_event_free_cb_function* free_cb_function) {
  tool::close(tool::still_open(event_registration));
  event_registration.on_freed = free_cb_function;
  event_registration.freed_state = user_data;
  tool::deliver(MPI_T_CB_REQUIRE_NONE);
}

void t_event_handle_set_info(EventRegistration& event_registration, const Info* /*info*/) {
  tool::still_open(event_registration);
}

Ref<Info> t_event_handle_get_info(EventRegistration& event_registration) {
  tool::still_open(event_registration);
  return tool::hints_in_use();
}

void t_event_register_callback(EventRegistration& event_registration, MPI_T_cb_safety cb_safety, const Info* /*info*/,
                               void* user_data, MPI_T_event_cb_function* event_cb_function) {
  tool::callback_at(event_registration, cb_safety) = {event_cb_function, user_data};
}

void t_event_callback_set_info(EventRegistration& event_registration, MPI_T_cb_safety cb_safety, const Info* /*info*/) {
  tool::callback_at(event_registration, cb_safety);
}

Ref<Info> t_event_callback_get_info(EventRegistration& event_registration, MPI_T_cb_safety cb_safety) {
  tool::callback_at(event_registration, cb_safety);
  return tool::hints_in_use();
}

void t_event_set_dropped_handler(EventRegistration& event_registration,
                                 MPI_T_event_dropped_cb_function* dropped_cb_function) {
  tool::still_open(event_registration).on_dropped = dropped_cb_function;
}

void t_event_read(EventInstance& event_instance, int element_index, void* buffer) {
  const int element = tool::item_at(event_instance.type.enumeration->items, element_index).value;
  std::memcpy(not_null(buffer, "buffer"), &event_instance.event.elements[element], sizeof(MPI_Count));
}

void t_event_copy(EventInstance& event_instance, void* buffer) {
  std::memcpy(not_null(buffer, "buffer"), event_instance.event.elements.data(),
              tool::element_count(event_instance.type) * sizeof(MPI_Count));
}

Count t_event_get_timestamp(EventInstance& event_instance) { return event_instance.event.time; }

int t_event_get_source(EventInstance& /*event_instance*/) { return 0; }

}  // namespace halyard::mpi
