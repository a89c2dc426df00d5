#pragma once

#include <infiniband/verbs.h>

#include "runtime/error.h"
#include "runtime/owned.h"

namespace halyard::btl::openib {

/// The functions of libibverbs, which is loaded only by a job that has a use for it. Those on the data path are inline
/// in its header, and are called as usual.
class Verbs {
  void* library_;

  void* find(const char* name) const;

 public:
  /// Throws if the library is missing or too old.
  Verbs();

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is being declared.
#define HALYARD_VERB(name, symbol) decltype(&::symbol) name = reinterpret_cast<decltype(&::symbol)>(find(#symbol))
  HALYARD_VERB(ack_async_event, ibv_ack_async_event);
  HALYARD_VERB(ack_cq_events, ibv_ack_cq_events);
  HALYARD_VERB(alloc_pd, ibv_alloc_pd);
  HALYARD_VERB(close_device, ibv_close_device);
  HALYARD_VERB(create_ah, ibv_create_ah);
  HALYARD_VERB(create_comp_channel, ibv_create_comp_channel);
  HALYARD_VERB(create_cq, ibv_create_cq);
  HALYARD_VERB(create_qp, ibv_create_qp);
  HALYARD_VERB(create_srq, ibv_create_srq);
  HALYARD_VERB(dealloc_pd, ibv_dealloc_pd);
  HALYARD_VERB(dereg_mr, ibv_dereg_mr);
  HALYARD_VERB(destroy_ah, ibv_destroy_ah);
  HALYARD_VERB(destroy_comp_channel, ibv_destroy_comp_channel);
  HALYARD_VERB(destroy_cq, ibv_destroy_cq);
  HALYARD_VERB(destroy_qp, ibv_destroy_qp);
  HALYARD_VERB(destroy_srq, ibv_destroy_srq);
  HALYARD_VERB(event_type_str, ibv_event_type_str);
  HALYARD_VERB(fork_init, ibv_fork_init);
  HALYARD_VERB(free_device_list, ibv_free_device_list);
  HALYARD_VERB(get_async_event, ibv_get_async_event);
  HALYARD_VERB(get_cq_event, ibv_get_cq_event);
  HALYARD_VERB(get_device_list, ibv_get_device_list);
  HALYARD_VERB(is_fork_initialized, ibv_is_fork_initialized);
  HALYARD_VERB(modify_qp, ibv_modify_qp);
  HALYARD_VERB(open_device, ibv_open_device);
  HALYARD_VERB(query_device, ibv_query_device);
  HALYARD_VERB(query_gid_table, _ibv_query_gid_table);
  HALYARD_VERB(query_port, ibv_query_port);
  HALYARD_VERB(reg_mr, ibv_reg_mr);
  HALYARD_VERB(wc_status_str, ibv_wc_status_str);
#undef HALYARD_VERB
};

/// The first call loads the library.
const Verbs& verbs();

template <class T, auto Verb>
void release_with(T* handle) {
  (verbs().*Verb)(handle);
}

template <class T, auto Verb>
using OwnedByVerb = Owned<T, release_with<T, Verb>>;

using OwnedContext = OwnedByVerb<ibv_context, &Verbs::close_device>;
using OwnedDomain = OwnedByVerb<ibv_pd, &Verbs::dealloc_pd>;
using OwnedMemoryRegion = OwnedByVerb<ibv_mr, &Verbs::dereg_mr>;
using OwnedQueuePair = OwnedByVerb<ibv_qp, &Verbs::destroy_qp>;

/// Like `system_error`, but names `ulimit -l` where that may be the cause.
[[gnu::cold]] Error verbs_error(std::string_view action);

/// For the verbs that return null and set `errno`.
template <class T>
T* made(T* handle, std::string_view action) {
  if (handle == nullptr) throw verbs_error(action);
  return handle;
}

/// For the verbs that return an error number.
void check(int result, std::string_view action);

/// What `ulimit -l` allows, in bytes.
std::size_t lockable_bytes();

/// So that reading an event that is not there does not wait.
void make_nonblocking(int descriptor);

}  // namespace halyard::btl::openib
