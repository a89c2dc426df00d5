// Sessions and handles of performance variables. The library counts whether anybody looks or not; starting, stopping
// and resetting only move a handle's own marks, so sessions cannot disturb each other.

#include "mpi/api/arguments.h"
#include "mpi/api/tool.h"
#include "mpi/tool/items.h"

namespace halyard::mpi {
namespace tool {
namespace {

/// All other variables are continuous and read-only.
bool is_counter(const Measure& measure) { return measure.variable_class == MPI_T_PVAR_CLASS_COUNTER; }

MPI_Datatype datatype_of(const Measure& measure) {
  if (is_counter(measure)) return MPI_UNSIGNED_LONG_LONG;
  return measure.is_per_comm ? MPI_UNSIGNED : MPI_INT;
}

PerformanceHandle& in_session(const PerformanceSession& session, PerformanceHandle& handle) {
  if (handle.session != &session) throw MpiError(MPI_T_ERR_INVALID_HANDLE, "the handle is of another session");
  return handle;
}

PerformanceHandle& counter_in(const PerformanceSession& session, PerformanceHandle& handle, int error_otherwise) {
  if (!is_counter(*in_session(session, handle).measure)) {
    throw MpiError(error_otherwise, "{} is no counter", handle.measure->name);
  }
  return handle;
}

/// Acts on one counter, or with MPI_T_PVAR_ALL_HANDLES on all of the session's.
void for_counters(const PerformanceSession& session, MPI_T_pvar_handle which, int error_otherwise,
                  FunctionRef<void(PerformanceHandle&)> act) {
  if (which != MPI_T_PVAR_ALL_HANDLES) {
    return act(counter_in(session, resolve<PerformanceHandle>(which, "handle"), error_otherwise));
  }
  PerformanceHandle::for_each([&](PerformanceHandle& handle) {
    if (handle.session == &session && is_counter(*handle.measure)) act(handle);
  });
}

/// Brings `counted` up to date, and returns it.
std::uint64_t& settle(PerformanceHandle& counter) {
  const std::uint64_t total = counter.measure->read();
  const std::uint64_t rise = total - std::exchange(counter.started_at, total);
  return counter.counted += counter.is_started ? rise : 0;
}

void set_started(const PerformanceSession& session, MPI_T_pvar_handle which, bool is_started) {
  for_counters(session, which, MPI_T_ERR_PVAR_NO_STARTSTOP, [&](PerformanceHandle& counter) {
    settle(counter);
    counter.is_started = is_started;
  });
}

}  // namespace
}  // namespace tool

int t_pvar_get_num() { return static_cast<int>(tool::measures().size()); }

int t_pvar_get_index(std::string_view name, int var_class) {
  const int index = tool::index_named(tool::measures(), name);
  if (tool::measures()[index].variable_class != var_class) {
    throw MpiError(MPI_T_ERR_INVALID_NAME, "{} is not of class {}", name, var_class);
  }
  return index;
}

void t_pvar_get_info(int pvar_index, char* name, int* name_len, int* verbosity, int* var_class, MPI_Datatype* datatype,
                     MPI_T_enum* enumtype, char* desc, int* desc_len, int* bind, int* readonly, int* continuous,
                     int* atomic) {
  const tool::Measure& measure = tool::item_at(tool::measures(), pvar_index);
  tool::put_item(measure, {name, name_len, desc, desc_len, verbosity, enumtype, bind});
  tool::put(var_class, measure.variable_class);
  tool::put(datatype, tool::datatype_of(measure));
  const int is_counter = tool::is_counter(measure) ? 1 : 0;
  tool::put(readonly, 1 - is_counter);
  tool::put(continuous, 1 - is_counter);
  tool::put(atomic, is_counter);
}

Ref<PerformanceSession> t_pvar_session_create() { return make_ref<PerformanceSession>(); }

void t_pvar_session_free(PerformanceSession& session) {
  PerformanceHandle::for_each([&](PerformanceHandle& handle) {
    if (handle.session == &session) withdraw(handle);
  });
}

Ref<PerformanceHandle> t_pvar_handle_alloc(PerformanceSession& session, int pvar_index, void* obj_handle, int* count) {
  const tool::Measure& measure = tool::item_at(tool::measures(), pvar_index);
  auto handle = make_ref<PerformanceHandle>();
  handle->measure = &measure;
  handle->session = &session;
  handle->comm = tool::bound_comm(measure, obj_handle);
  tool::put(count, handle->comm ? static_cast<int>(measure.read_sizes(*handle->comm).size()) : 1);
  return handle;
}

void t_pvar_handle_free(PerformanceSession& session, PerformanceHandle& handle) { tool::in_session(session, handle); }

void t_pvar_start(PerformanceSession& session, MPI_T_pvar_handle handle) { tool::set_started(session, handle, true); }

void t_pvar_stop(PerformanceSession& session, MPI_T_pvar_handle handle) { tool::set_started(session, handle, false); }

void t_pvar_reset(PerformanceSession& session, MPI_T_pvar_handle handle) {
  tool::for_counters(session, handle, MPI_T_ERR_PVAR_NO_WRITE,
                     [](PerformanceHandle& counter) { tool::settle(counter) = 0; });
}

void t_pvar_read(PerformanceSession& session, PerformanceHandle& handle, void* buf) {
  const tool::Measure& measure = *tool::in_session(session, handle).measure;
  not_null(buf, "buf");
  if (tool::is_counter(measure)) {
    *static_cast<unsigned long long*>(buf) = tool::settle(handle);
  } else if (measure.is_per_comm) {
    if (!handle.comm) throw MpiError(MPI_T_ERR_NOT_ACCESSIBLE, "the communicator ended with MPI_Finalize");
    std::ranges::copy(measure.read_sizes(*handle.comm), static_cast<unsigned*>(buf));
  } else {
    *static_cast<int*>(buf) = static_cast<int>(measure.read());
  }
}

void t_pvar_write(PerformanceSession& session, PerformanceHandle& handle, const void* buf) {
  std::uint64_t& value = tool::settle(tool::counter_in(session, handle, MPI_T_ERR_PVAR_NO_WRITE));
  value = *static_cast<const unsigned long long*>(not_null(buf, "buf"));
}

void t_pvar_readreset(PerformanceSession& session, PerformanceHandle& handle, void* buf) {
  t_pvar_read(session, tool::counter_in(session, handle, MPI_T_ERR_PVAR_NO_WRITE), buf);
  handle.counted = 0;
}

}  // namespace halyard::mpi
