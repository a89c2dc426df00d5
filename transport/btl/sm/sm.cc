#include "transport/btl/sm/sm.h"

#include <algorithm>
#include <bit>

#include "runtime/error.h"
#include "runtime/secret.h"
#include "transport/btl/sm/area_pool.h"
#include "transport/btl/sm/peer_memory.h"

namespace halyard::btl::sm {

const LimitParams limit_params(
    "sm", {.eager = 64 * KiB, .rendezvous_head = 64 * KiB, .fragment = 128 * KiB, .pipeline_from = 12 * KiB});

namespace {

const Param<std::size_t> ring_size_param{{
    .name = "btl_sm_ring_size",
    .help = "Bytes of payload in the ring from one rank to another, rounded down to a power of two. 0 takes 512 KiB, "
            "or less where that keeps all of a rank's rings within 4 MiB. Never under 4 KiB",
    .default_value = 0,
    .range = {0, 256 * MiB},
    .level = 5,
}};

constexpr std::string_view modex_key = "btl.sm";
// A ring that keeps delivering is polled first, but not for ever.
constexpr int longest_streak = 256;

/// What each process puts into the modex. Only processes of its own host read it.
struct Contact {
  Doorbell::Name doorbell;
  Doorbell::Secret secret;
};

std::size_t ring_size_for(std::size_t ranks) {
  const std::size_t wanted = ring_size_param.get() != 0 ? ring_size_param.get() : std::min(512 * KiB, 4 * MiB / ranks);
  return std::bit_floor(std::max(wanted, 4 * KiB));
}

Mapping map_ring(const Segment& segment, Offset offset) {
  const std::size_t size = RingCursor::memory_size(segment.ring_size());
  Mapping memory = offset != 0 ? segment.map(offset, size) : nullptr;
  if (!memory) {
    throw system_error(format("get {} bytes of shared memory for another peer", size))
        .note("it counts against ulimit -v and -f; raise them, or lower btl_sm_ring_size");
  }
  return memory;
}

class SmEndpoint final : public Endpoint {
 public:
  SmEndpoint(Segment& segment, Heap& heap, Member& peer, Baton& baton, PeerId self, int local_rank)
      : SmEndpoint(segment, heap, peer, baton, segment.reserve(RingCursor::memory_size(segment.ring_size())), self,
                   local_rank) {}

  Limits limits() const override {
    Limits limits = limit_params.get();
    limits.fragment = std::min(limits.fragment, largest_payload_);
    return limits;
  }
  bool try_send(Bytes header, const Payload& payload, Order& /*order*/) override {
    return ring_.try_write(header, payload);
  }
  RemoteMemory* remote_memory() override { return &memory_; }
  RingWriter& ring() { return ring_; }

 private:
  SmEndpoint(Segment& segment, Heap& heap, Member& peer, Baton& baton, Offset offset, PeerId self, int local_rank)
      : ring_(map_ring(segment, offset), segment.ring_size(), peer.sleep, baton),
        memory_(heap, peer.identity),
        largest_payload_(RingCursor::largest_payload(segment.ring_size())) {
    RingHead& head = ring_.head();
    head.writer = self;
    head.writer_local_rank = local_rank;
    head.older_ring = peer.newest_ring.load();
    while (!peer.newest_ring.compare_exchange_weak(head.older_ring, offset)) {
    }
  }

  RingWriter ring_;
  PeerMemory memory_;
  std::size_t largest_payload_;
};

class SmBtl final : public Btl {
 public:
  explicit SmBtl(Modex& modex) : modex_(modex), ranks_(modex.job().local_ranks) {
    modex.put(modex_key, bytes_of(Contact{doorbell_.name(), secret_}));
  }

  void join() override {
    const int members = static_cast<int>(ranks_.size());
    if (local_rank() == 0) {
      segment_ = Segment::create(members, ring_size_for(ranks_.size()));
      for (int other = 1; other < members; ++other) invite(ranks_[other]);
    } else {
      segment_.emplace(doorbell_.receive_descriptor(secret_), members);
    }
    heap_.emplace(*segment_);
    areas_.emplace(*segment_, local_rank());
    self_ = &segment_->member(local_rank());
    self_->sleep.doorbell = doorbell_.name();
    self_->identity = {getpid(), reinterpret_cast<std::uintptr_t>(&secret_), secret_};
    PeerMemory::admit_siblings();
  }

  std::unique_ptr<Endpoint> connect(PeerId peer) override {
    const std::optional<int> index = local_rank_of(peer);
    if (!index) return nullptr;
    return std::make_unique<SmEndpoint>(*segment_, *heap_, segment_->member(*index), baton_with(*index),
                                        modex_.job().self.rank, local_rank());
  }

  bool poll(Sink& sink) override {
    if (self_->newest_ring.load(std::memory_order_acquire) != newest_known_) [[unlikely]]
      open_new_rings();
    if (latest_ != nullptr) latest_->prefetch_short_payload();
    for (std::size_t left = ring_count_; left != 0; --left) {
      RingReader& ring = rings_[turn_];
      if (Cell* const fragment = ring.next_fragment()) {
        deliver_from(ring, fragment, sink);
        return true;
      }
      next_turn();
    }
    return Area::poll_watched();
  }

  void arm(Sleeper& sleeper) override {
    sleeper.watch(doorbell_.descriptor());
    self_->sleep.asleep = true;
    Area::arm_watched();
  }

  void disarm() override {
    self_->sleep.asleep = false;
    doorbell_.clear();
  }

  void* allocate(std::size_t size, std::size_t alignment) override {
    return alignment <= Segment::page_size() ? heap_->allocate(size) : nullptr;
  }
  bool deallocate(void* address) override { return heap_->deallocate(address); }

 private:
  std::optional<int> local_rank_of(PeerId peer) const {
    const auto found = std::lower_bound(ranks_.begin(), ranks_.end(), static_cast<int>(peer));
    if (found == ranks_.end() || *found != static_cast<int>(peer)) return std::nullopt;
    return static_cast<int>(found - ranks_.begin());
  }
  int local_rank() const { return *local_rank_of(modex_.job().self.rank); }

  void next_turn() {
    streak_ = 0;
    if (++turn_ == ring_count_) turn_ = 0;
  }

  void deliver_from(RingReader& ring, Cell* fragment, Sink& sink) {
    latest_ = &ring;
    while (fragment != nullptr) {
      const bool wants_more = ring.deliver(*fragment, sink);
      if (++streak_ == longest_streak) return next_turn();
      fragment = wants_more ? ring.next_fragment() : nullptr;
    }
  }

  Baton& baton_with(int other) {
    const auto [place, is_new] = batons_.try_emplace(other);
    if (is_new && other != local_rank()) {
      place->second.own_author = local_rank() < other ? Baton::lower_author : Baton::higher_author;
      place->second.peer_author = local_rank() < other ? Baton::higher_author : Baton::lower_author;
    }
    return place->second;
  }

  void invite(int rank) {
    const auto data = modex_.get({modex_.job().self.job, static_cast<std::uint32_t>(rank)}, modex_key);
    if (!data || data->size() != sizeof(Contact)) {
      throw Error("rank {} is on this host but does not offer the sm transport", rank)
          .note("all ranks need the same btl parameter and the same Halyard");
    }
    const auto contact = load<Contact>(data->data());
    Doorbell::send_descriptor(contact.doorbell, contact.secret, segment_->descriptor());
  }

  void open_new_rings() {
    const Offset newest = self_->newest_ring.load(std::memory_order_acquire);
    std::vector<RingReader> opened;
    for (Offset offset = newest; offset != newest_known_; offset = opened.back().head().older_ring) {
      Mapping memory = map_ring(*segment_, offset);
      const int writer = reinterpret_cast<const RingHead*>(memory.get())->writer_local_rank;
      opened.emplace_back(std::move(memory), segment_->ring_size(), segment_->member(writer).sleep, baton_with(writer));
    }
    std::move(opened.begin(), opened.end(), std::back_inserter(rings_));
    latest_ = nullptr;
    ring_count_ = rings_.size();
    newest_known_ = newest;
  }

  Modex& modex_;
  const std::vector<int>& ranks_;
  Doorbell doorbell_;
  Doorbell::Secret secret_ = random_value<Doorbell::Secret>();
  std::optional<Segment> segment_;
  std::optional<Heap> heap_;
  std::optional<AreaPool> areas_;
  Member* self_ = nullptr;
  Offset newest_known_ = 0;
  std::vector<RingReader> rings_;
  std::map<int, Baton> batons_;   ///< By local rank.
  std::size_t ring_count_ = 0;    ///< Spares each poll a division.
  RingReader* latest_ = nullptr;  ///< The one that delivered last.
  std::size_t turn_ = 0;
  int streak_ = 0;
};

}  // namespace

std::unique_ptr<Btl> open(Modex& modex) {
  return modex.job().local_ranks.size() > 1 ? std::make_unique<SmBtl>(modex) : nullptr;
}

RingWriter* ring_of(Endpoint& endpoint) {
  auto* const ours = dynamic_cast<SmEndpoint*>(&endpoint);
  return ours != nullptr ? &ours->ring() : nullptr;
}

}  // namespace halyard::btl::sm
