// Control variables: the parameters, in the order of their names.

#include <cstring>

#include "mpi/api/arguments.h"
#include "mpi/api/tool.h"
#include "mpi/env/state.h"
#include "mpi/tool/delivery.h"
#include "runtime/param/settings.h"
#include "runtime/param/value.h"

namespace halyard::mpi {
namespace tool {
namespace {

using Type = Parameter::Type;

/// The room for a string, as in Open MPI, unless its value needs more.
constexpr std::size_t string_room = 2048;

/// Empty unless the parameter's values have names.
Ref<Enumeration> enumeration_of(const Parameter& parameter) {
  const Parameter::Description& description = parameter.description();
  std::vector<Enumeration::Item> items;
  if (description.type == Parameter::Type::boolean) items = {{"false", 0}, {"true", 1}};
  for (const auto& [name, number] : description.choices) {
    const auto value = static_cast<int>(number);
    if (std::ranges::count(items, value, &Enumeration::Item::value) == 0) items.push_back({name, value});
  }
  if (items.empty()) return {};
  auto enumeration = make_ref<Enumeration>();
  enumeration->name = parameter.name();
  enumeration->items = std::move(items);
  return enumeration;
}

std::vector<Control> list_controls() {
  std::vector<Control> list;
  for (const Parameter* parameter : all_parameters()) {
    const Parameter::Description& it = parameter->description();
    list.push_back({{it.name, it.help, it.level, enumeration_of(*parameter)}, parameter});
  }
  std::ranges::sort(list, {}, &Control::name);
  return list;
}

MPI_Datatype datatype_of(const Parameter& parameter) {
  static_assert(std::is_same_v<std::size_t, unsigned long>);
  const Type type = parameter.description().type;
  if (type == Type::string || type == Type::selection) return MPI_CHAR;
  return type == Type::size ? MPI_UNSIGNED_LONG : MPI_INT;
}

/// A scope promises no more than that a write can succeed at some time, which for most is before MPI_Init.
int scope_of(const Parameter& parameter) {
  if (steers_sources(parameter)) return MPI_T_SCOPE_CONSTANT;
  return parameter.description().scope == Scope::local ? MPI_T_SCOPE_LOCAL : MPI_T_SCOPE_ALL_EQ;
}

std::string text_in(const void* buffer, const ControlHandle& handle) {
  MPI_Datatype datatype = datatype_of(*handle.parameter);
  if (datatype == MPI_INT) return std::to_string(*static_cast<const int*>(buffer));
  if (datatype == MPI_UNSIGNED_LONG) return std::to_string(*static_cast<const unsigned long*>(buffer));
  const auto* const text = static_cast<const char*>(buffer);
  if (std::cmp_equal(strnlen(text, handle.count), handle.count)) {
    throw MpiError(MPI_T_ERR_INVALID, "the text is longer than {} bytes", handle.count - 1);
  }
  return text;
}

bool can_still_act(const Parameter& parameter) {
  if (steers_sources(parameter) || phase == Phase::finalized) return false;
  return phase == Phase::not_started || parameter.description().scope != Scope::startup;
}

/// While their switch is off, the tuned collectives' parameters would do nothing, so they can only be cleared.
bool is_switched_off(const Parameter& parameter, std::string_view text) {
  const Parameter* const main_switch = find_parameter("coll_tuned_use_dynamic_rules");
  if (!parameter.name().starts_with("coll_tuned_") || &parameter == main_switch) return false;
  const Parameter::Description& it = parameter.description();
  return main_switch->value().number == 0 &&
         value_text(it, parse_value(it, text, {})) != value_text(it, it.default_value);
}

}  // namespace

const std::vector<Control>& controls() {
  static const auto* const list = new std::vector(list_controls());
  return *list;
}

}  // namespace tool

int t_cvar_get_num() { return static_cast<int>(tool::controls().size()); }

int t_cvar_get_index(std::string_view name) {
  const Parameter* const parameter = find_parameter(name);
  return tool::index_named(tool::controls(), parameter != nullptr ? parameter->name() : name);
}

void t_cvar_get_info(int cvar_index, char* name, int* name_len, int* verbosity, MPI_Datatype* datatype,
                     MPI_T_enum* enumtype, char* desc, int* desc_len, int* bind, int* scope) {
  const tool::Control& control = tool::item_at(tool::controls(), cvar_index);
  tool::put_item(control, {name, name_len, desc, desc_len, verbosity, enumtype, bind});
  tool::put(datatype, tool::datatype_of(*control.parameter));
  tool::put(scope, tool::scope_of(*control.parameter));
}

Ref<ControlHandle> t_cvar_handle_alloc(int cvar_index, void* /*obj_handle*/, int* count) {
  const Parameter& parameter = *tool::item_at(tool::controls(), cvar_index).parameter;
  auto handle = make_ref<ControlHandle>();
  handle->parameter = &parameter;
  handle->index = cvar_index;
  if (tool::datatype_of(parameter) == MPI_CHAR) {
    handle->count = static_cast<int>(std::max(tool::string_room, parameter.value().text.size() + 1));
  }
  tool::put(count, handle->count);
  return handle;
}

// The entry point withdraws the handle.
void t_cvar_handle_free(ControlHandle& /*handle*/) {}

void t_cvar_read(ControlHandle& handle, void* buf) {
  not_null(buf, "buf");
  const Parameter::Value& value = handle.parameter->value();
  MPI_Datatype datatype = tool::datatype_of(*handle.parameter);
  if (datatype == MPI_INT) {
    *static_cast<int*>(buf) = static_cast<int>(value.number);
  } else if (datatype == MPI_UNSIGNED_LONG) {
    *static_cast<unsigned long*>(buf) = value.number;
  } else {
    copy_string(value.text, std::span(static_cast<char*>(buf), handle.count));
  }
}

void t_cvar_write(ControlHandle& handle, const void* buf) {
  const Parameter& parameter = *handle.parameter;
  if (!tool::can_still_act(parameter)) throw MpiError(MPI_T_ERR_CVAR_SET_NEVER, "{} is fixed now", parameter.name());
  const std::string text = tool::text_in(not_null(buf, "buf"), handle);
  if (tool::is_switched_off(parameter, text)) throw MpiError(MPI_T_ERR_CVAR_SET_NOT_NOW, "dynamic rules are off");
  parameter.description().scope == Scope::startup ? set_before_use(parameter, text) : parameter.write(text);
  tool::raise(tool::EventKind::parameter_written, {handle.index});
  tool::deliver(MPI_T_CB_REQUIRE_NONE);
}

}  // namespace halyard::mpi
