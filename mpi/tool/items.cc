#include "mpi/tool/items.h"

#include "mpi/api/arguments.h"
#include "mpi/api/tool.h"
#include "mpi/env/state.h"

namespace halyard::mpi {
namespace tool {

Ref<Comm> bound_comm(const Item& item, const void* object) {
  if (!item.is_per_comm) return {};
  if (phase != Phase::running) throw MpiError(MPI_T_ERR_NOT_ACCESSIBLE, "there are no communicators now");
  return resolve<Comm>(*static_cast<const MPI_Comm*>(not_null(object, "obj_handle")), "obj_handle");
}

void put_string(std::string_view text, char* buffer, int* length) {
  if (length == nullptr) return;
  const bool only_asks = buffer == nullptr || not_negative(*length, "length", MPI_T_ERR_INVALID) == 0;
  *length = 1 + (only_asks ? static_cast<int>(text.size()) : copy_string(text, std::span(buffer, *length)));
}

void put_item(const Item& item, const ItemOutputs& outputs) {
  static constexpr std::array verbosities{
      MPI_T_VERBOSITY_USER_BASIC,   MPI_T_VERBOSITY_USER_DETAIL,   MPI_T_VERBOSITY_USER_ALL,
      MPI_T_VERBOSITY_TUNER_BASIC,  MPI_T_VERBOSITY_TUNER_DETAIL,  MPI_T_VERBOSITY_TUNER_ALL,
      MPI_T_VERBOSITY_MPIDEV_BASIC, MPI_T_VERBOSITY_MPIDEV_DETAIL, MPI_T_VERBOSITY_MPIDEV_ALL};
  put_string(item.name, outputs.name, outputs.name_length);
  put_string(item.help, outputs.help, outputs.help_length);
  put(outputs.verbosity, verbosities.at(item.level - 1));
  put(outputs.enumeration, item.enumeration ? handle_of(*item.enumeration) : MPI_T_ENUM_NULL);
  put(outputs.bind, item.is_per_comm ? MPI_T_BIND_MPI_COMM : MPI_T_BIND_NO_OBJECT);
}

}  // namespace tool

void t_enum_get_info(Enumeration& enumtype, int* num, char* name, int* name_len) {
  tool::put(num, static_cast<int>(enumtype.items.size()));
  tool::put_string(enumtype.name, name, name_len);
}

void t_enum_get_item(Enumeration& enumtype, int indx, int* value, char* name, int* name_len) {
  const Enumeration::Item& item = tool::item_at(enumtype.items, indx);
  tool::put(value, item.value);
  tool::put_string(item.name, name, name_len);
}

}  // namespace halyard::mpi
