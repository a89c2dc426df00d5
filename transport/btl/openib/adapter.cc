#include "transport/btl/openib/adapter.h"

#include <glob.h>

#include <algorithm>
#include <bit>

#include "runtime/words.h"
#include "transport/btl/openib/locality.h"
#include "transport/btl/openib/openib_params.h"
#include "transport/btl/rail.h"

namespace halyard::btl::openib {
namespace {

constexpr std::uint8_t hop_limit = 64;

/// What btl_openib_if_include or btl_openib_if_exclude says.
class PortFilter {
 public:
  PortFilter() : includes_(!param::if_include.get().empty()) {
    for (const std::string_view name : split((includes_ ? param::if_include : param::if_exclude).get(), ",")) {
      if (!name.empty()) names_.emplace_back(name);
    }
    unmatched_ = names_;
  }

  bool allows(const std::string& device, const std::string& port) {
    const auto matches = [&](const std::string& name) { return name == device || name == port; };
    std::erase_if(unmatched_, matches);
    active_.push_back(port);
    return std::ranges::any_of(names_, matches) == includes_;
  }

  void warn_of_unmatched(Modex& modex) const {
    if (!includes_ || unmatched_.empty()) return;
    modex.warn(param::if_include.name(),
               format("btl_openib_if_include names {}, but the active RDMA ports of {} are: {}",
                      quote(join(unmatched_, ",")), modex.job().host_name, active_.empty() ? "none" : join(active_)));
  }

 private:
  bool includes_;
  std::vector<std::string> names_;
  std::vector<std::string> unmatched_;
  std::vector<std::string> active_;
};

Fabric fabric_of(const ibv_gid_entry& entry) {
  if (entry.gid_type == IBV_GID_TYPE_IB) return Fabric::infiniband;
  if (entry.gid_type == IBV_GID_TYPE_ROCE_V1) return Fabric::roce_v1;
  constexpr std::uint8_t ipv4_prefix[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
  const std::uint8_t* const gid = entry.gid.raw;
  if (std::equal(std::begin(ipv4_prefix), std::end(ipv4_prefix), gid)) return Fabric::roce_v2_ipv4;
  return gid[0] == 0xfe && (gid[1] & 0xc0) == 0x80 ? Fabric::roce_v2_link_local : Fabric::roce_v2_ipv6;
}

ibv_port_attr query_port(ibv_context* context, std::uint8_t number) {
  ibv_port_attr port{};
  // The exported function fills in the older, shorter form of the structure, which has all that is needed here.
  check(verbs().query_port(context, number, reinterpret_cast<_compat_ibv_port_attr*>(&port)), "query a port");
  return port;
}

/// `Fabric` lists the kinds from best to worst.
ibv_gid_entry choose_gid(const Adapter& adapter) {
  std::vector<ibv_gid_entry> table(std::size_t{adapter.device.phys_port_cnt} * adapter.port.gid_tbl_len);
  const ssize_t count = verbs().query_gid_table(adapter.context.get(), table.data(), table.size(), 0, sizeof table[0]);
  check(count < 0 ? static_cast<int>(-count) : 0, "read the GID table");
  table.resize(count);
  const int wanted = param::gid_index.get();
  std::erase_if(table, [&](const ibv_gid_entry& entry) {
    return entry.port_num != adapter.port_number || (wanted >= 0 && static_cast<int>(entry.gid_index) != wanted);
  });
  if (!table.empty()) return *std::ranges::min_element(table, {}, fabric_of);
  if (wanted < 0) throw Error("port {} has no GID", adapter.name);
  throw Error("port {} has no GID at index {}, which btl_openib_gid_index asks for", adapter.name, wanted);
}

std::shared_ptr<ibv_context> open_context(ibv_device* device) {
  return OwnedContext(made(verbs().open_device(device), "open the device"));
}

void add_ports_of(ibv_device* device, PortFilter& filter, std::vector<Adapter>& adapters) {
  // A container may see devices that it has not been given.
  const std::shared_ptr<ibv_context> context = OwnedContext(verbs().open_device(device));
  if (!context) return;
  ibv_device_attr attributes{};
  check(verbs().query_device(context.get(), &attributes), "query the device");
  for (int number = 1; number <= attributes.phys_port_cnt; ++number) {
    Adapter adapter{.context = nullptr,
                    .name = format("{}:{}", device->name, number),
                    .port_number = static_cast<std::uint8_t>(number),
                    .device = attributes};
    adapter.port = query_port(context.get(), adapter.port_number);
    if (adapter.port.state != IBV_PORT_ACTIVE || !filter.allows(device->name, adapter.name)) continue;
    adapter.context = context.use_count() == 1 ? context : open_context(device);
    adapter.gid = choose_gid(adapter);
    adapter.fabric = fabric_of(adapter.gid);
    adapter.is_soft_roce = !parent_interface(device->ibdev_path).empty();
    adapters.push_back(std::move(adapter));
  }
}

/// And sorts them by name.
void keep_fastest(std::vector<Adapter>& adapters) {
  std::ranges::sort(adapters, {}, &Adapter::name);
  if (adapters.size() <= max_rails) return;
  std::ranges::stable_sort(adapters, std::greater{}, &Adapter::bandwidth);
  adapters.resize(max_rails);
  std::ranges::sort(adapters, {}, &Adapter::name);
}

/// Where several ports are equally near, the host's ranks spread over them.
void mark_nearest(std::vector<Adapter>& adapters, const JobInfo& job) {
  std::vector<Adapter*> nearest;
  Nearness best = Nearness::shares_cpus;
  for (Adapter& adapter : adapters) {
    const ibv_device& device = *adapter.context->device;
    const Nearness found = nearness_of(device.name, device.ibdev_path);
    if (found > best) nearest.clear();
    best = std::max(best, found);
    if (found == best) nearest.push_back(&adapter);
  }
  if (nearest.empty()) return;
  const auto local_rank = std::ranges::find(job.local_ranks, static_cast<int>(job.self.rank)) - job.local_ranks.begin();
  nearest[local_rank % nearest.size()]->is_near = true;
}

}  // namespace

std::uint32_t Adapter::bandwidth() const {
  // By the bit that is set in each field.
  constexpr std::array<std::uint32_t, 8> lane_speeds = {2500, 5000, 10'000, 10'000, 14'000, 25'000, 50'000, 100'000};
  constexpr std::array<std::uint32_t, 8> lane_counts = {1, 4, 8, 12, 2, 1, 1, 1};
  return lane_speeds[std::countr_zero(port.active_speed) % 8] * lane_counts[std::countr_zero(port.active_width) % 8];
}

ibv_ah_attr Adapter::path_to(const PortContact& remote) const {
  ibv_ah_attr path{};
  path.dlid = remote.lid;
  path.sl = static_cast<std::uint8_t>(param::service_level.get());
  path.port_num = port_number;
  if (fabric == Fabric::infiniband && (port.flags & IBV_QPF_GRH_REQUIRED) == 0) return path;
  path.is_global = 1;
  std::ranges::copy(remote.gid, path.grh.dgid.raw);
  path.grh.sgid_index = static_cast<std::uint8_t>(gid.gid_index);
  path.grh.hop_limit = hop_limit;
  return path;
}

bool host_has_rdma() {
  glob_t found{};
  const Owned<glob_t, globfree> release(&found);
  return glob("/dev/infiniband/uverbs*", GLOB_NOSORT, nullptr, &found) == 0;
}

void warn_left_out(Modex& modex, std::string_view what, const Error& cause) {
  modex.warn("openib", format("openib cannot use {} on {}: {}", what, modex.job().host_name, cause.what()));
}

std::vector<Adapter> find_adapters(Modex& modex) {
  int count = 0;
  const OwnedByVerb<ibv_device*, &Verbs::free_device_list> devices(verbs().get_device_list(&count));
  PortFilter filter;
  std::vector<Adapter> adapters;
  for (ibv_device* device : std::span(devices.get(), devices ? count : 0)) {
    // iWARP, EFA and usNIC cannot connect queue pairs from addresses alone.
    if (device->transport_type != IBV_TRANSPORT_IB) continue;
    try {
      add_ports_of(device, filter, adapters);
    } catch (const Error& error) {
      warn_left_out(modex, device->name, error);
    }
  }
  filter.warn_of_unmatched(modex);
  keep_fastest(adapters);
  mark_nearest(adapters, modex.job());
  return adapters;
}

}  // namespace halyard::btl::openib
