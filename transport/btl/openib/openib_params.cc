#include "transport/btl/openib/openib_params.h"

#include "transport/btl/openib/openib.h"

namespace halyard::btl::openib {

const LimitParams limit_params(
    "openib", {.eager = 32 * KiB, .rendezvous_head = 0, .fragment = 16 * KiB, .pipeline_from = 16 * KiB});

namespace param {
namespace {

std::vector<ParamDeclaration<Wanted>::Choice> wanted_choices() {
  return {{"auto", Wanted::if_possible}, {"false", Wanted::no}, {"true", Wanted::yes}};
}

}  // namespace

const Param<std::string> if_include{{
    .name = "btl_openib_if_include",
    .help = "RDMA devices or ports to use, as in mlx5_0,mlx5_1:1. By default every active port",
    .level = 1,
}};

const Param<std::string> if_exclude{{
    .name = "btl_openib_if_exclude",
    .help = "RDMA devices or ports to leave out. Not together with btl_openib_if_include",
    .level = 1,
}};

const Param<int> gid_index{{
    .name = "btl_openib_gid_index",
    .help = "Entry of each port's GID table to use. -1 takes the first on InfiniBand, and on Ethernet prefers RoCE v2 "
            "with an IPv4 address",
    .default_value = -1,
    .range = {-1, 255},
}};

const Param<int> service_level{{
    .name = "btl_openib_ib_service_level",
    .help = "Service level of all traffic",
    .default_value = 0,
    .range = {0, 15},
    .level = 4,
}};

const Param<int> ack_timeout{{
    .name = "btl_openib_ib_timeout",
    .help = "An adapter sends a packet again after 4.096 microseconds times 2 to this power; 18 is about a second",
    .default_value = 18,
    .range = {1, 31},
    .level = 4,
}};

const Param<int> retry_count{{
    .name = "btl_openib_ib_retry_count",
    .help = "Times that a packet is sent again before its rail counts as lost; at most 6 on Soft-RoCE",
    .default_value = 7,
    .range = {0, 7},
    .level = 4,
}};

const Param<int> connect_timeout{{
    .name = "btl_openib_connect_timeout",
    .help = "Seconds without an answer after which a rail that is being connected counts as lost. A rank answers while "
            "it computes, but not while a debugger has stopped it",
    .default_value = 10,
    .range = {1, 1'000'000},
    .level = 4,
}};

const Param<int> receive_buffers{{
    .name = "btl_openib_receive_buffers",
    .help = "Buffers of btl_openib_max_send_size in each port's receive queue, which all peers share",
    .default_value = 256,
    .range = {1, 1 << 16},
    .level = 5,
}};

const Param<int> send_buffers{{
    .name = "btl_openib_send_buffers",
    .help = "Buffers of btl_openib_max_send_size from which each port sends",
    .default_value = 64,
    .range = {1, 1 << 16},
    .level = 5,
}};

const Param<int> queue_depth{{
    .name = "btl_openib_queue_depth",
    .help = "Sends that may be under way on one queue pair",
    .default_value = 64,
    .range = {1, 1 << 14},
    .level = 5,
}};

const Param<int> max_inline_data{{
    .name = "btl_openib_max_inline_data",
    .help = "Largest fragment, in bytes with its headers, that is written into the work request itself, as far as the "
            "adapter allows. -1 takes 220",
    .default_value = -1,
    .range = {-1, 1024},
    .level = 5,
}};

const Param<Wanted> fork_support{{
    .name = "btl_openib_want_fork_support",
    .help = "Whether the application may call fork. Unless this is false, long messages are copied where the kernel "
            "(before Linux 5.13) does not promise to keep registered memory right across a fork",
    .default_value = Wanted::if_possible,
    .choices = wanted_choices(),
    .level = 4,
}};

const Param<Wanted> leave_pinned{{
    .name = "mpi_leave_pinned",
    .help = "Whether openib may keep ordinary memory registered between messages, and watch it with userfaultfd",
    .default_value = Wanted::if_possible,
    .choices = wanted_choices(),
    .level = 4,
}};

}  // namespace param
}  // namespace halyard::btl::openib
