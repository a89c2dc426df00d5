#include "runtime/modex/pmix_support.h"

#include <cstdlib>

#include "runtime/error.h"

namespace halyard::pmix {

void check(pmix_status_t status, std::string_view action) {
  if (status == PMIX_SUCCESS || status == PMIX_OPERATION_SUCCEEDED) return;
  throw Error("cannot {}: PMIx reports {}", action, PMIx_Error_string(status));
}

pmix_proc_t process(const std::string& job, pmix_rank_t rank) {
  pmix_proc_t name{};
  job.copy(name.nspace, PMIX_MAX_NSLEN);
  name.rank = rank;
  return name;
}

Attributes::~Attributes() {
  for (pmix_info_t& item : items_) PMIx_Value_destruct(&item.value);
}

void Attributes::add(const char* key, const void* value, pmix_data_type_t type) {
  check(PMIx_Info_load(&items_.emplace_back(), key, value, type), "describe a PMIx attribute");
}

void Attributes::add_array(const char* key, Attributes& items) {
  const pmix_data_array_t array{.type = PMIX_INFO, .size = items.size(), .array = items.data()};
  add(key, &array, PMIX_DATA_ARRAY);
}

ScopedDefaults::~ScopedDefaults() {
  for (const char* variable : added_) ::unsetenv(variable);
}

void ScopedDefaults::set(const char* variable, const char* value) {
  if (std::getenv(variable) == nullptr && ::setenv(variable, value, 0) == 0) added_.push_back(variable);
}

}  // namespace halyard::pmix
