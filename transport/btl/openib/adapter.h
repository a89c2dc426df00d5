#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/modex/modex.h"
#include "transport/btl/openib/port_contact.h"
#include "transport/btl/openib/verbs.h"

namespace halyard::btl::openib {

/// An active port and what its device can do. Nothing in it changes, so any thread may read it.
struct Adapter {
  std::shared_ptr<ibv_context> context;  ///< Of this port alone, so that it gets its own events.
  std::string name;                      ///< Such as "mlx5_0:1".
  std::uint8_t port_number = 0;
  ibv_device_attr device{};
  ibv_port_attr port{};
  ibv_gid_entry gid{};
  Fabric fabric = Fabric::infiniband;
  bool is_soft_roce = false;
  bool is_near = false;

  /// In Mbit/s.
  std::uint32_t bandwidth() const;
  ibv_ah_attr path_to(const PortContact& remote) const;
};

/// Whether the kernel has any RDMA device. It does not load libibverbs.
bool host_has_rdma();

/// Another device or transport may still serve, so this is no error yet.
void warn_left_out(Modex& modex, std::string_view what, const Error& cause);

/// The ports that the parameters allow, by name, and at most `max_rails`. Warns of what they name in vain.
std::vector<Adapter> find_adapters(Modex& modex);

}  // namespace halyard::btl::openib
