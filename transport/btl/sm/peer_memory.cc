#include "transport/btl/sm/peer_memory.h"

#include <sys/prctl.h>
#include <sys/uio.h>

#include <cerrno>

namespace halyard::btl::sm {
namespace {

enum class Mechanism { none, cma };

const Param<Mechanism> mechanism{{
    .name = "btl_sm_single_copy_mechanism",
    .help = "How a rank may reach another's ordinary memory: by cross-memory attach where the system allows it, or "
            "not at all. Open MPI's other mechanisms stand for the nearest of these",
    .default_value = Mechanism::cma,
    .choices = {{"cma", Mechanism::cma},
                {"none", Mechanism::none},
                {"xpmem", Mechanism::cma},
                {"knem", Mechanism::cma},
                {"emulated", Mechanism::none}},
    .level = 3,
}};

}  // namespace

void PeerMemory::admit_siblings() {
  // This admits the parent's descendants. It fails without Yama, where nothing is needed.
  if (mechanism.get() == Mechanism::cma) prctl(PR_SET_PTRACER, static_cast<unsigned long>(getppid()), 0UL, 0UL, 0UL);
}

Region PeerMemory::expose(Bytes local) {
  return {reinterpret_cast<std::uintptr_t>(local.data()), heap_.offset_of(local)};
}

void PeerMemory::get(MutableBytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) {
  transfer.on_done(copy(Direction::get, local, remote, offset), after);
}

void PeerMemory::put(Bytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) {
  transfer.on_done(copy(Direction::put, {const_cast<std::byte*>(local.data()), local.size()}, remote, offset), after);
}

bool PeerMemory::copy(Direction direction, MutableBytes local, const Region& remote, std::size_t offset) {
  if (std::byte* const mapped = remote.key != 0 ? heap_.view(remote.key + offset, local.size()) : nullptr) {
    direction == Direction::get ? std::memcpy(local.data(), mapped, local.size())
                                : std::memcpy(mapped, local.data(), local.size());
    return true;
  }
  if (!can_attach()) return false;
  if (copy_by_attaching(direction, local, remote.address + offset)) return true;
  // EFAULT concerns this buffer alone: device memory, for one, cannot be attached.
  if (errno != EFAULT) can_attach_ = false;
  return false;
}

bool PeerMemory::copy_by_attaching(Direction direction, MutableBytes local, std::uint64_t address) const {
  const auto system_call = direction == Direction::get ? process_vm_readv : process_vm_writev;
  while (!local.empty()) {
    const iovec here{local.data(), local.size()};
    const iovec there{reinterpret_cast<void*>(address), local.size()};
    const ssize_t moved = system_call(peer_.pid, &here, 1, &there, 1, 0);
    if (moved <= 0) return false;
    local = local.subspan(moved);
    address += moved;
  }
  return true;
}

bool PeerMemory::can_attach() {
  if (!can_attach_) {
    Doorbell::Secret seen{};
    can_attach_ = mechanism.get() == Mechanism::cma && copy_by_attaching(Direction::get, seen, peer_.secret_address) &&
                  seen == peer_.secret;
  }
  return *can_attach_;
}

}  // namespace halyard::btl::sm
