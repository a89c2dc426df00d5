#include "transport/btl/self/self.h"

#include <vector>

namespace halyard::btl::self {

const LimitParams limit_params(
    "self", {.eager = 64 * KiB, .rendezvous_head = 0, .fragment = 64 * KiB, .pipeline_from = 64 * KiB});

namespace {

constexpr std::size_t capacity = 128 * KiB;

struct Sizes {
  std::uint32_t header;
  std::uint32_t payload;
};

/// Fragments end to end, each after its `Sizes`.
struct Batch {
  std::unique_ptr<std::byte[]> bytes{new std::byte[capacity]};
  std::size_t used = 0;
};

/// Fragments wait for the next poll, as the sink sends replies and must not be entered again.
class SelfBtl final : public Btl {
 public:
  explicit SelfBtl(PeerId self) : self_(self) {}

  std::unique_ptr<Endpoint> connect(PeerId peer) override;

  bool enqueue(Bytes header, const Payload& payload) {
    const Sizes sizes{static_cast<std::uint32_t>(header.size()), static_cast<std::uint32_t>(payload.size)};
    const std::size_t size = sizeof sizes + header.size() + payload.size;
    if (filling_.used + size > capacity) return false;
    std::byte* const at = &filling_.bytes[filling_.used];
    std::memcpy(at, &sizes, sizeof sizes);
    std::memcpy(at + sizeof sizes, header.data(), header.size());
    payload.copy_to(at + sizeof sizes + header.size());
    filling_.used += size;
    if (sleeper_ != nullptr) sleeper_->interrupt();
    return true;
  }

  bool poll(Sink& sink) override {
    if (filling_.used == 0) return false;
    draining_.used = 0;
    std::swap(filling_, draining_);
    for (Bytes rest(draining_.bytes.get(), draining_.used); !rest.empty();) {
      const auto sizes = load<Sizes>(rest.data());
      rest = rest.subspan(sizeof sizes);
      sink.on_fragment(self_, rest.first(sizes.header), rest.subspan(sizes.header, sizes.payload));
      rest = rest.subspan(sizes.header + sizes.payload);
    }
    return true;
  }

  void arm(Sleeper& sleeper) override { sleeper_ = &sleeper; }
  void disarm() override { sleeper_ = nullptr; }

 private:
  PeerId self_;
  Batch filling_;
  Batch draining_;
  Sleeper* sleeper_ = nullptr;
};

class SelfEndpoint final : public Endpoint, RemoteMemory {
 public:
  explicit SelfEndpoint(SelfBtl& btl) : btl_(btl) {}

  Limits limits() const override {
    Limits limits = limit_params.get();
    limits.fragment = std::min(limits.fragment, capacity / 2);
    return limits;
  }
  bool try_send(Bytes header, const Payload& payload, Order& /*order*/) override {
    return btl_.enqueue(header, payload);
  }
  RemoteMemory* remote_memory() override { return this; }

 private:
  static std::byte* at(const Region& region, std::size_t offset) {
    return reinterpret_cast<std::byte*>(region.address) + offset;
  }

  Region expose(Bytes local) override { return {.address = reinterpret_cast<std::uintptr_t>(local.data())}; }
  bool can_reach(const Region& /*remote*/) override { return true; }
  void get(MutableBytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) override {
    std::memmove(local.data(), at(remote, offset), local.size());
    transfer.on_done(true, after);
  }
  void put(Bytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) override {
    std::memmove(at(remote, offset), local.data(), local.size());
    transfer.on_done(true, after);
  }

  SelfBtl& btl_;
};

std::unique_ptr<Endpoint> SelfBtl::connect(PeerId peer) {
  return peer == self_ ? std::make_unique<SelfEndpoint>(*this) : nullptr;
}

}  // namespace

std::unique_ptr<Btl> open(Modex& modex) { return std::make_unique<SelfBtl>(modex.job().self.rank); }

}  // namespace halyard::btl::self
