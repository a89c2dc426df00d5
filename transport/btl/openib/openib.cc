#include "transport/btl/openib/openib.h"

#include <algorithm>

#include "runtime/cpu.h"
#include "transport/btl/openib/openib_params.h"
#include "transport/btl/openib/port.h"

namespace halyard::btl::openib {
namespace {

constexpr std::string_view modex_key = "btl.openib";
constexpr std::int64_t longest_tear_down_ns = 2'000'000'000;
constexpr int tear_down_pause_us = 100;

struct DiscardingSink final : Sink {
  bool on_fragment(PeerId /*from*/, Bytes /*header*/, Bytes /*payload*/) override { return true; }
};

/// Whether the application's own memory may be registered. Older kernels share its pages with a forked child, so that
/// the parent's next store leaves them to the child and the adapter. libibverbs' cure is to hide the pages from the
/// child, which suits the transport's own memory and no other.
bool prepare_for_fork() {
  if (verbs().is_fork_initialized() == IBV_FORK_UNNEEDED || param::fork_support.get() == param::Wanted::no) return true;
  check(verbs().fork_init(), "make libibverbs safe for fork");
  return false;
}

class OpenibBtl final : public Btl {
 public:
  explicit OpenibBtl(Modex& modex) : modex_(modex) {
    if (prepare_for_fork()) registrations_.emplace(static_cast<int>(modex.job().local_ranks.size()));
    std::vector<Adapter> adapters = find_adapters(modex);
    // The other half is for the queues themselves, and for messages.
    for (Adapter& adapter : adapters) add_port(std::move(adapter), lockable_bytes() / 2 / adapters.size());
  }

  /// Destroying a queue pair drops what has not left it.
  ~OpenibBtl() override {
    DiscardingSink sink;
    for (const std::int64_t end = now_ns() + longest_tear_down_ns; !settle() && now_ns() < end;) {
      if (!poll(sink)) usleep(tear_down_pause_us);
    }
  }

  bool has_ports() const { return !ports_.empty(); }
  void publish() { modex_.put(modex_key, std::as_bytes(std::span(contacts_))); }

  std::vector<Rail*> rails_to(PeerId peer) override {
    const ProcessName self = modex_.job().self;
    const auto entry = peer != self.rank ? modex_.get({self.job, peer}, modex_key) : std::nullopt;
    if (!entry) return {};
    std::vector<PortContact> remote(entry->size() / sizeof(PortContact));
    std::copy_n(entry->data(), remote.size() * sizeof(PortContact), reinterpret_cast<std::byte*>(remote.data()));

    std::vector<Rail*> rails;
    for (const PortPair& pair : pair_ports(contacts_, remote, self.rank < peer)) {
      if (rails.size() == max_rails) break;
      RcRail& rail = ports_[pair.local]->rail_to(peer, remote[pair.remote]);
      rail.set_spare(pair.is_spare);
      rails.push_back(&rail);
    }
    return rails;
  }

  bool poll(Sink& sink) override {
    bool any = false;
    for (const auto& port : ports_) any |= port->poll(sink);
    if (!any && registrations_) registrations_->tidy();
    return any;
  }

  void arm(Sleeper& sleeper) override {
    for (const auto& port : ports_) port->arm(sleeper);
  }
  void disarm() override {
    for (const auto& port : ports_) port->disarm();
  }

  void note_allocated(Bytes block) override {
    if (registrations_) registrations_->note_allocated(block);
  }
  void note_freed(const void* block) override {
    if (registrations_) registrations_->note_freed(block);
  }

 private:
  void add_port(Adapter adapter, std::size_t lockable) {
    const JobInfo& job = modex_.job();
    const std::string name = adapter.name;
    try {
      Registrations* const registrations = registrations_ ? &*registrations_ : nullptr;
      ports_.push_back(std::make_unique<Port>(std::move(adapter), ports_.size(), lockable, job, registrations));
      contacts_.push_back(ports_.back()->contact());
    } catch (const Error& error) {
      warn_left_out(modex_, name, error);
    }
  }

  bool settle() {
    return std::ranges::count_if(ports_, [](const auto& port) { return !port->settle(); }) == 0;
  }

  Modex& modex_;
  std::vector<std::unique_ptr<Port>> ports_;
  std::vector<PortContact> contacts_;
  /// After the ports, since a protection domain has to outlive what is registered in it.
  std::optional<Registrations> registrations_;
};

}  // namespace

std::unique_ptr<Btl> open(Modex& modex) {
  if (!param::if_include.get().empty() && !param::if_exclude.get().empty()) {
    throw Error("btl_openib_if_include and btl_openib_if_exclude are both set").note("use only one of them");
  }
  if (!host_has_rdma()) return nullptr;
  std::unique_ptr<OpenibBtl> btl;
  try {
    btl = std::make_unique<OpenibBtl>(modex);
  } catch (const Error& error) {
    warn_left_out(modex, "the RDMA devices", error);
  }
  if (!btl || !btl->has_ports()) return nullptr;
  btl->publish();
  return btl;
}

}  // namespace halyard::btl::openib
