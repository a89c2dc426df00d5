#pragma once

// A BTL from a process to itself whose rails misbehave on demand, at moments that no real network would reproduce.

#include <deque>
#include <random>

#include "transport/btl/rail.h"

namespace halyard::btl {

struct Weather {
  int rails = 1;
  /// Polls for which the bulk channel holds what it is given. A put is over at once, as its bytes have been read.
  int bulk_delay = 0;
  bool ignores_order = false;
  /// The chance, per fragment, of a wrong bit.
  double damage = 0;
  /// After so many operations on `dying_rail`, all that is under way on it vanishes.
  int dies_after = -1;
  int dying_rail = 0;
  unsigned seed = 1;
};

class SimulatedRail final : public Rail, RemoteMemory {
 public:
  SimulatedRail(const Weather& weather, int index)
      : weather_(weather),
        life_(index == weather.dying_rail ? weather.dies_after : -1),
        random_(weather.seed + index) {}

  Limits limits() const override { return {4 * KiB, 1 * KiB, 3 * KiB, 3 * KiB}; }
  bool try_send(Bytes header, const Payload& payload, Order& order) override {
    if (state_ != State::up || control_.size() > 20) return false;
    Packet packet{{header.begin(), header.end()}, header.size()};
    packet.bytes.resize(header.size() + payload.size);
    payload.copy_to(packet.bytes.data() + header.size());
    if (std::bernoulli_distribution(weather_.damage)(random_)) {
      packet.bytes[random_() % packet.bytes.size()] ^= std::byte(1U << random_() % 8);
    }
    enqueue(std::move(packet), order == bulk_token && !weather_.ignores_order);
    return true;
  }
  RemoteMemory* remote_memory() override { return this; }

  const Description& description() const override { return description_; }
  State state() const override { return state_; }
  void open() override { state_ = std::max(state_, State::up); }
  void close() override {
    state_ = State::lost;
    control_.clear();
    bulk_.clear();
  }
  std::string trouble() const override { return "it was told to die"; }

  bool poll(Sink& sink) {
    ++now_;
    if (life_ == 0 && state_ == State::up) {
      close();
      sink.on_rail_lost(0);
    }
    const bool is_busy = !control_.empty() || !bulk_.empty();
    for (std::deque<Packet>* const channel : {&control_, &bulk_}) {
      if (channel->empty() || channel->front().due > now_) continue;
      const Packet packet = std::move(channel->front());
      channel->pop_front();
      if (packet.target != nullptr) {
        std::ranges::copy(packet.bytes, packet.target);
      } else {
        sink.on_fragment(0, Bytes(packet.bytes).first(packet.header_size),
                         Bytes(packet.bytes).subspan(packet.header_size));
      }
    }
    return is_busy;
  }

 private:
  static constexpr Order bulk_token{1};

  struct Packet {
    std::vector<std::byte> bytes;
    std::size_t header_size = 0;
    std::byte* target = nullptr;
    std::uint64_t due = 0;
  };

  void enqueue(Packet packet, bool is_bulk) {
    packet.due = now_ + random_() % 4 + (is_bulk ? weather_.bulk_delay : 0);
    (is_bulk ? bulk_ : control_).push_back(std::move(packet));
    if (life_ > 0) --life_;
  }

  Region expose(Bytes /*local*/) override { return {}; }
  Region expose_for_put(MutableBytes local) override { return {reinterpret_cast<std::uintptr_t>(local.data())}; }
  bool can_reach(const Region& /*remote*/) override { return false; }
  void get(MutableBytes /*local*/, const Region& /*remote*/, std::size_t /*offset*/, Order after,
           Transfer& transfer) override {
    transfer.on_done(false, after);
  }
  void put(Bytes local, const Region& remote, std::size_t offset, Order /*after*/, Transfer& transfer) override {
    enqueue({{local.begin(), local.end()}, 0, reinterpret_cast<std::byte*>(remote.address) + offset}, true);
    transfer.on_done(true, bulk_token);
  }

  Weather weather_;
  Description description_{"sim", "sim", 1000};
  State state_ = State::idle;
  int life_;
  std::minstd_rand random_;
  std::uint64_t now_ = 0;
  std::deque<Packet> control_;
  std::deque<Packet> bulk_;
};

class SimulatedNetwork final : public Btl {
 public:
  explicit SimulatedNetwork(const Weather& weather) {
    for (int index = 0; index < weather.rails; ++index) rails_.emplace_back(weather, index);
  }

  std::vector<Rail*> rails_to(PeerId /*peer*/) override {
    std::vector<Rail*> rails;
    for (SimulatedRail& rail : rails_) rails.push_back(&rail);
    return rails;
  }
  bool poll(Sink& sink) override {
    bool any = false;
    for (SimulatedRail& rail : rails_) any |= rail.poll(sink);
    return any;
  }
  void arm(Sleeper& /*sleeper*/) override {}
  void disarm() override {}

 private:
  std::deque<SimulatedRail> rails_;
};

}  // namespace halyard::btl
