// Datatypes' names and attributes.

#include "mpi/api/arguments.h"
#include "mpi/api/datatype.h"
#include "mpi/datatype/definition.h"

namespace halyard::mpi {

void type_set_name(Datatype& datatype, std::string_view type_name) {
  // Trailing spaces are not part of a name.
  type_name = type_name.substr(0, MPI_MAX_OBJECT_NAME - 1);
  datatype.labels().name = type_name.substr(0, type_name.find_last_not_of(' ') + 1);
}

int type_get_name(MPI_Datatype datatype, std::span<char> type_name) {
  if (datatype == MPI_DATATYPE_NULL) return copy_string(standard_name(datatype), type_name);
  return copy_string(resolve<Datatype>(datatype, "datatype").labels().name, type_name);
}

int type_create_keyval(CopyFunction copy, DeleteFunction erase, void* extra_state) {
  return create_keyval(KeyKind::datatype, std::move(copy), std::move(erase), extra_state);
}

void type_free_keyval(int& type_keyval) { free_keyval(KeyKind::datatype, type_keyval); }

void type_set_attr(Datatype& datatype, int type_keyval, void* attribute_val) {
  datatype.labels().attributes.set(owner_of(datatype), type_keyval, attribute_val);
}

bool type_get_attr(Datatype& datatype, int type_keyval, void* attribute_val) {
  not_null(attribute_val, "attribute_val");
  const std::optional<void*> value = datatype.labels().attributes.get(type_keyval);
  if (value) *static_cast<void**>(attribute_val) = *value;
  return value.has_value();
}

void type_delete_attr(Datatype& datatype, int type_keyval) {
  datatype.labels().attributes.erase(owner_of(datatype), type_keyval);
}

}  // namespace halyard::mpi
