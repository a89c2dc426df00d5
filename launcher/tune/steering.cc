#include "launcher/tune/steering.h"

#include <mpi.h>

#include "runtime/error.h"

namespace halyard::tune {
namespace {

std::string algorithm_variable(tuned::Collective collective) {
  return format("coll_tuned_{}_algorithm", tuned::entry_of(collective).name);
}

/// Returns MPI_T's error code.
int try_write(const std::string& name, const void* value) {
  int index = 0;
  MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
  int code = MPI_T_cvar_get_index(name.c_str(), &index);
  if (code == MPI_SUCCESS) code = MPI_T_cvar_handle_alloc(index, nullptr, &handle, nullptr);
  if (code == MPI_SUCCESS) code = MPI_T_cvar_write(handle, value);
  MPI_T_cvar_handle_free(&handle);
  return code;
}

/// A collective has only the settings that its algorithms take, so a variable may be absent.
void write_if_known(const std::string& name, const void* value) {
  const int code = try_write(name, value);
  if (code != MPI_SUCCESS && code != MPI_T_ERR_INVALID_NAME) throw Error("cannot set {}: MPI_T error {}", name, code);
}

int read_state(const std::string& name) {
  int index = 0;
  int value = 0;
  MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
  MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
  int code = MPI_T_pvar_get_index(name.c_str(), MPI_T_PVAR_CLASS_STATE, &index);
  if (code == MPI_SUCCESS) code = MPI_T_pvar_session_create(&session);
  if (code == MPI_SUCCESS) code = MPI_T_pvar_handle_alloc(session, index, nullptr, &handle, nullptr);
  if (code == MPI_SUCCESS) code = MPI_T_pvar_read(session, handle, &value);
  MPI_T_pvar_session_free(&session);
  if (code != MPI_SUCCESS) throw Error("cannot read {}: MPI_T error {}", name, code);
  return value;
}

constexpr int built_in = 0;

}  // namespace

void clear_steering() {
  constexpr int on = 1;
  write_if_known("coll_tuned_use_dynamic_rules", &on);
  write_if_known("coll_tuned_dynamic_rules_filename", "");
  for (const tuned::CollectiveEntry& collective : tuned::collectives()) {
    write_if_known(algorithm_variable(collective.id), &built_in);
  }
}

Forced::Forced(tuned::Collective collective, const tuned::Method& method)
    : variable_(algorithm_variable(collective)), algorithm_(method.algorithm) {
  const unsigned long segment = method.segment;
  write_if_known(variable_ + "_segmentsize", &segment);
  write_if_known(variable_ + "_max_requests", &method.requests);
  if (method.fanout != 0) {
    for (const char* suffix : {"_chain_fanout", "_knomial_radix", "_tree_fanout"})
      write_if_known(variable_ + suffix, &method.fanout);
  }
  write_if_known(variable_, &algorithm_);
}

Forced::~Forced() { try_write(variable_, &built_in); }

bool Forced::has_served() const { return algorithm_ == built_in || read_state(variable_ + "_used") == algorithm_; }

}  // namespace halyard::tune
