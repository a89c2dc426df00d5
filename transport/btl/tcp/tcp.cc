#include "transport/btl/tcp/tcp.h"

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "runtime/error.h"
#include "runtime/topology.h"
#include "runtime/words.h"
#include "transport/btl/tcp/handshake.h"
#include "transport/btl/tcp/stream.h"

namespace halyard::btl::tcp {

// Up to the eager limit, one more copy costs less than the round trip of a rendezvous.
const LimitParams limit_params(
    "tcp", {.eager = 512 * KiB, .rendezvous_head = 0, .fragment = 512 * KiB, .pipeline_from = 512 * KiB});

namespace {

const Param<std::string> included{{
    .name = "btl_tcp_if_include",
    .help = "The only interfaces to use between hosts, by name or subnet, as in eth0,10.1.0.0/16",
    .level = 1,
    .check = check_interface_list,
}};

const Param<std::string> excluded{{
    .name = "btl_tcp_if_exclude",
    .help = "Interfaces not to use between hosts, by name or subnet",
    .level = 1,
    .check = check_interface_list,
}};

enum class Version { none = 0, v4 = 4, v6 = 6 };

const Param<Version> disabled_family{{
    .name = "btl_tcp_disable_family",
    .help = "A version of IP to do without",
    .choices = {{"0", Version::none}, {"4", Version::v4}, {"6", Version::v6}},
    .level = 2,
}};

struct PortRange {
  explicit PortRange(int version)
      : first{{
            .name = format("btl_tcp_port_min_v{}", version),
            .help = format("Lowest IPv{} port to listen on. 0 leaves the choice to the kernel", version),
            .default_value = 0,
            .range = {0, 65535},
            .level = 2,
        }},
        count{{
            .name = format("btl_tcp_port_range_v{}", version),
            .help = "How many ports from the lowest on may be used. Each rank of a host takes one",
            .default_value = 65535,
            .range = {1, 65536},
            .level = 2,
        }} {}

  Param<int> first;
  Param<int> count;
};
const PortRange ports_v4(4);
const PortRange ports_v6(6);

constexpr std::string_view modex_key = "btl.tcp";

std::vector<Interface> chosen_interfaces() {
  std::vector<Interface> interfaces = list_interfaces(included.get(), excluded.get());
  if (interfaces.empty() && !included.get().empty()) {
    std::vector<std::string> names;
    for (const Interface& interface : list_interfaces()) names.push_back(interface.name);
    throw Error("btl_tcp_if_include is {}, which leaves this host no interface to other hosts", quote(included.get()))
        .note("it has {}", names.empty() ? "none" : join(names));
  }
  for (Interface& interface : interfaces) {
    std::erase_if(interface.addresses,
                  [](const IpAddress& address) { return Version{address.version} == disabled_family.get(); });
  }
  return interfaces;
}

/// Whether the rank was placed near that interface, or near the adapter that it belongs to.
bool is_near(const std::string& interface) {
  const char* const device = std::getenv(near_device_variable);
  if (device == nullptr) return false;
  std::error_code unreadable;
  return interface == device ||
         std::filesystem::exists(format("/sys/class/infiniband/{}/device/net/{}", device, interface), unreadable);
}

struct Shared {
  Workshop workshop;
  Switchboard switchboard;
  std::vector<PeerId> losses;  ///< Not reported yet.
};

class TcpRail final : public Rail, public Callee {
 public:
  TcpRail(Shared& shared, PeerId peer, std::uint8_t index, const Contact::Head& contact, RailPlan plan)
      : shared_(shared), peer_(peer), index_(index), contact_(contact), plan_(std::move(plan)) {
    plan_.description.holds_fragments = true;
    plan_.description.is_near = is_near(plan_.description.local_device);
  }

  Limits limits() const override {
    Limits limits = limit_params.get();
    limits.fragment = std::min(limits.fragment, largest_payload);
    return limits;
  }
  bool try_send(Bytes header, const Payload& payload, Order& /*order*/) override {
    return stream_ && stream_->try_send(header, payload);
  }
  RemoteMemory* remote_memory() override { return stream_ ? &*stream_ : nullptr; }

  const Description& description() const override { return plan_.description; }
  State state() const override { return state_; }
  void open() override {
    if (state_ != State::idle) return;
    state_ = State::connecting;
    shared_.switchboard.call(*this, plan_.paths);
  }
  void close() override {
    if (std::exchange(state_, State::lost) == State::lost) return;
    shared_.switchboard.hang_up_on(*this);
    if (stream_) stream_->close();
  }
  std::string trouble() const override { return join(troubles, "; "); }
  bool is_flushed() const override { return !stream_ || stream_->is_flushed(); }
  std::int64_t silence_ns() override { return state_ == State::up ? stream_->silence_ns() : 0; }

 private:
  PeerId peer() const override { return peer_; }
  std::uint8_t index() const override { return index_; }
  const Contact::Head& peers_contact() const override { return contact_; }
  bool wants_connection() const override { return state_ < State::up; }
  void on_connected(Descriptor socket) override {
    state_ = State::up;
    stream_.emplace(shared_.workshop, peer_, std::move(socket), [this](std::string reason) {
      troubles = {std::move(reason)};
      lose();
    });
  }
  /// If only the peer has called, this side may yet have more luck.
  void on_unreachable() override {
    if (state_ == State::connecting) lose();
  }

  void lose() {
    shared_.losses.push_back(peer_);
    close();
  }

  Shared& shared_;
  const PeerId peer_;
  const std::uint8_t index_;
  const Contact::Head contact_;
  RailPlan plan_;
  State state_ = State::idle;
  std::optional<Stream> stream_;
};

class TcpBtl final : public Btl {
 public:
  explicit TcpBtl(Modex& modex)
      : modex_(modex),
        self_(modex.job().self.rank),
        shared_{{},
                {shared_.workshop.poller, self_, contact_.head,
                 [this](PeerId peer, std::uint8_t rail) { return find(peer, rail); }},
                {}} {
    // A job on one host is not to be reached from outside it.
    const bool is_local = std::ssize(modex.job().local_ranks) == modex.job().size;
    contact_ = Contact::of_this_process(is_local ? std::vector<Interface>() : chosen_interfaces());
    const auto listen = [&](int version, const PortRange& ports) {
      const IpAddress address = is_local ? IpAddress::loopback(version) : IpAddress::any(version);
      return shared_.switchboard.listen(address, ports.first.get(), ports.count.get());
    };
    if (disabled_family.get() != Version::v4) contact_.head.port_v4 = listen(4, ports_v4);
    const auto is_v6 = [](const Contact::Address& address) { return address.ip.version == 6; };
    if (contact_.head.port_v4 == 0 || std::ranges::any_of(contact_.addresses, is_v6))
      contact_.head.port_v6 = listen(6, ports_v6);
    modex.put(modex_key, contact_.encode());
  }

  std::vector<Rail*> rails_to(PeerId peer) override {
    std::vector<Rail*> rails;
    for (const auto& rail : own_rails_to(peer)) rails.push_back(rail.get());
    return rails;
  }

  bool poll(Sink& sink) override {
    Workshop& workshop = shared_.workshop;
    workshop.sink = &sink;
    bool any = !workshop.bursting.empty();
    for (Stream* const stream : std::exchange(workshop.bursting, {})) stream->on_poll();
    any |= workshop.poller.poll();
    // Last, so that replies from inside this poll start no burst with what the application sends next.
    ++workshop.polls;
    shared_.switchboard.tidy();
    for (; !shared_.losses.empty(); any = true) {
      const PeerId peer = shared_.losses.back();
      shared_.losses.pop_back();
      sink.on_rail_lost(peer);
    }
    return any;
  }

  void arm(Sleeper& sleeper) override { sleeper.watch(shared_.workshop.poller.arm()); }
  void disarm() override { shared_.workshop.poller.disarm(); }

 private:
  using Rails = std::vector<std::unique_ptr<TcpRail>>;

  Rails& own_rails_to(PeerId peer) {
    const auto [place, is_new] = rails_.try_emplace(peer);
    Rails& rails = place->second;
    if (!is_new || peer == self_) return rails;
    const auto bytes = modex_.get({modex_.job().self.job, peer}, modex_key);
    if (const std::optional<Contact> contact = bytes ? Contact::decode(*bytes) : std::nullopt) {
      for (RailPlan& plan : plan_rails(contact_, *contact, self_ < peer)) {
        rails.push_back(std::make_unique<TcpRail>(shared_, peer, rails.size(), contact->head, std::move(plan)));
      }
    }
    return rails;
  }

  Callee* find(PeerId peer, std::uint8_t rail) {
    if (peer >= static_cast<PeerId>(modex_.job().size)) return nullptr;
    const Rails& rails = own_rails_to(peer);
    return rail < rails.size() ? rails[rail].get() : nullptr;
  }

  Modex& modex_;
  const PeerId self_;
  Contact contact_{};
  Shared shared_;
  std::unordered_map<PeerId, Rails> rails_;
};

}  // namespace

std::unique_ptr<Btl> open(Modex& modex) { return std::make_unique<TcpBtl>(modex); }

}  // namespace halyard::btl::tcp
