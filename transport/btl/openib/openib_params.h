#pragma once

#include "runtime/param/param.h"

// These exist in a build without rdma-core too, so that the same settings serve every installation.
namespace halyard::btl::openib::param {

enum class Wanted { if_possible = -1, no = 0, yes = 1 };

extern const Param<std::string> if_include;
extern const Param<std::string> if_exclude;
extern const Param<int> gid_index;
extern const Param<int> service_level;
extern const Param<int> ack_timeout;
extern const Param<int> retry_count;
extern const Param<int> connect_timeout;
extern const Param<int> receive_buffers;
extern const Param<int> send_buffers;
extern const Param<int> queue_depth;
extern const Param<int> max_inline_data;
extern const Param<Wanted> fork_support;
extern const Param<Wanted> leave_pinned;

}  // namespace halyard::btl::openib::param
