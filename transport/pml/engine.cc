#include "transport/pml/engine.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/error.h"
#include "runtime/wait/library_lock.h"
#include "transport/pml/credit.h"
#include "transport/pml/rendezvous.h"
#include "transport/pml/sender.h"
#include "transport/pml/shared_area.h"

namespace halyard::pml {
namespace {

// Keeps a flood from holding a call that must not wait.
constexpr int most_rounds_per_test = 1024;

}  // namespace

Engine::Engine(Modex& modex, const std::vector<btl::Component>& components) : modex_(modex), job_(modex.job()) {
  const auto read_limits = [this] {
    for (Peer& peer : peers_) peer.read_limits();
  };
  std::vector<network::Network::Transport> networks;
  for (const btl::Component& component : components) {
    component.limits.on_change(read_limits, watches_);
    std::unique_ptr<btl::Btl> transport = component.open(modex);
    if (!transport) continue;
    if (component.reach == btl::Component::Reach::network) {
      networks.push_back({component.name, transport.get()});
    } else {
      within_host_.push_back(transport.get());
    }
    shares_memory_ |= component.reach == btl::Component::Reach::host;
    names_.push_back(component.name);
    transports_.push_back(std::move(transport));
  }
  if (!networks.empty()) {
    network_ =
        std::make_unique<network::Network>(modex, std::move(networks), network::Network::Sinks{dispatcher_, foreign_});
  }
  modex.exchange();
  job_is_mixed = job_.is_mixed;
  for (const auto& transport : transports_) transport->join();

  peer_table = static_cast<Peer**>(std::calloc(job_.size, sizeof(void*)));
  if (peer_table == nullptr) throw std::bad_alloc();
  own_id = job_.self.rank;
}

Engine::~Engine() { std::free(std::exchange(peer_table, nullptr)); }

void Engine::abort(const std::exception& failure) {
  modex_.abort(1, failure.what());
  std::abort();
}

/// Progress serves every operation at once. A failure in it belongs to no caller and leaves a message half handled, and
/// unwinding would destroy operations that are still queued, so it ends the job.
template <class Step>
[[gnu::always_inline]] inline auto Engine::guarded(const Step& step) {
  try {
    return step();
  } catch (const std::bad_alloc&) {
    modex_.abort(1, "out of memory while taking in messages");
  } catch (const std::exception& failure) {
    modex_.abort(1, failure.what());
  }
  std::abort();
}

/// The peer is, or soon will be, waiting for what cannot be sent, so a failure here ends the job as well.
Engine::Way Engine::connect(PeerId id) {
  return guarded([&]() -> Way {
    for (std::size_t index = 0; index < within_host_.size(); ++index) {
      if (auto endpoint = within_host_[index]->connect(id)) return {names_[index], std::move(endpoint)};
    }
    if (network::Route* const route = network_ ? network_->route_to(id) : nullptr) return {.route = route};
    btl::throw_unreachable(own_id, id);
  });
}

Sent Engine::sent_by(std::string_view transport) const {
  Sent total;
  for (const Peer& peer : peers_) {
    if (peer.transport == transport) total += peer.sent;
    if (peer.route != nullptr) total += peer.route->rails().sent_by(transport);
  }
  return total;
}

/// Then every turn of a spin loop polls it.
inline bool Engine::is_busy_on_network() const { return network_ && (!shares_memory_ || network_->is_warm()); }

inline bool Engine::poll_transports(bool is_spinning) {
  bool any = false;
  for (btl::Btl* const transport : within_host_) any |= transport->poll(dispatcher_);
  if (network_ && (!is_spinning || is_busy_on_network() || ++network_polls_skipped_ % 64 == 0))
    any |= network_->poll(is_spinning);
  return any;
}

bool Engine::push_backlogs() {
  bool moved = false;
  std::erase_if(backlogged_, [&](Peer* peer) {
    moved |= push_backlog(*peer);
    peer->is_backlogged = !peer->backlog.empty();
    return !peer->is_backlogged;
  });
  return moved;
}

[[gnu::always_inline]] inline bool Engine::poll(bool is_spinning) {
  return guarded([&] __attribute__((always_inline)) {
    bool any = poll_transports(is_spinning);
    if (!backlogged_.empty()) any |= push_backlogs();
    return any || Task::any_queued();
  });
}

bool Engine::poll() {
  if (while_asleep != nullptr) while_asleep();
  return poll(false);
}

void Engine::run_tasks() { guarded(Task::run_queued); }

bool Engine::poll_transports_until(FunctionRef<bool()> ready) {
  for (int round = 0; round < most_rounds_per_test; ++round) {
    if (ready() || !guarded([this] { return poll_transports(); })) return false;
  }
  return true;
}

void Engine::arm(Sleeper& sleeper) {
  for (const auto& transport : transports_) transport->arm(sleeper);
  if (network_) sleeper.wake_within(network::Network::tick_ms);
}

void Engine::disarm() {
  for (const auto& transport : transports_) transport->disarm();
}

template <class Ready>
void Engine::wait_until(const Ready& ready) {
  const Sleeper::Polling polling(sleeper_);
  for (Patience patience; !ready();) {
    if (poll(patience.is_spinning())) {
      patience.renew();
      if (Task::any_queued()) {
        // A task may run the application's code, and block there.
        const Sleeper::Away away(sleeper_);
        run_tasks();
      }
    } else if (!patience.pause(!is_busy_on_network())) {
      // Another thread's call may leave a task behind, with nobody awake to run it.
      sleeper_.sleep([&] { return ready() || Task::any_queued(); });
    }
    if (library_lock.is_wanted() && !ready()) [[unlikely]]
      library_lock.let_others_in();
  }
}

void Engine::make_progress() {
  if (poll(false)) run_tasks();
}

bool Engine::test(FunctionRef<bool()> ready) {
  int round = 0;
  for (; !ready(); ++round) {
    if (round == most_rounds_per_test || !poll(false)) {
      round == 0 ? between_tests_.pause_between_calls() : between_tests_.renew();
      return false;
    }
    run_tasks();
  }
  return true;
}

void start(Modex& modex) { start(modex, btl::selected_components(modex.job())); }

void start(Modex& modex, const std::vector<btl::Component>& components) {
  start_credit();
  const std::vector<int>& ranks = modex.job().local_ranks;
  const auto own = std::find(ranks.begin(), ranks.end(), static_cast<int>(modex.job().self.rank));
  Patience::start(static_cast<int>(ranks.size()), static_cast<int>(own - ranks.begin()));
  engine = new Engine(modex, components);
}

void Engine::leave_network() {
  if (!network_) return;
  network_->say_goodbye();
  wait_until([this] { return network_->may_close(); });
}

void stop() {
  engine->leave_network();
  Task::run_queued();
  delete std::exchange(engine, nullptr);
}

void wait_until(FunctionRef<bool()> ready) { engine->wait_until(ready); }

void wait_for_unfinished(const Operation& operation) {
  engine->wait_until([&] { return operation.done; });
}

bool test(FunctionRef<bool()> ready) { return engine->test(ready); }

void make_progress() { engine->make_progress(); }

void take_arrivals() {
  engine->poll_transports_until([] { return false; });
}

bool Engine::is_settled() const {
  return backlogged_.empty() && std::none_of(peers_.begin(), peers_.end(), [](const Peer& peer) {
           return peer.arrival.receive != nullptr || (peer.rendezvous && peer.rendezvous->is_busy());
         });
}

void Engine::flush() {
  if (network_) network_->begin_finishing();
  for (bool more = true; more;) more = poll_transports_until([] { return false; });
  wait_until([this] { return is_settled(); });
}

void flush() { engine->flush(); }

bool is_on_this_host(PeerId peer) {
  const std::vector<int>& ranks = engine->job().local_ranks;
  return std::binary_search(ranks.begin(), ranks.end(), static_cast<int>(peer));
}

static void* find_memory(std::size_t size, std::size_t alignment) {
  for (const auto& transport : engine->transports()) {
    if (void* const address = transport->allocate(size, alignment)) return address;
  }
  void* address = nullptr;
  return posix_memalign(&address, std::max(alignment, cache_line), std::max<std::size_t>(size, 1)) == 0 ? address
                                                                                                        : nullptr;
}

void* allocate(std::size_t size, std::size_t alignment) {
  auto* const address = static_cast<std::byte*>(find_memory(size, alignment));
  if (address == nullptr) return nullptr;
  for (const auto& transport : engine->transports()) transport->note_allocated({address, size});
  return address;
}

void deallocate(void* address) {
  for (const auto& transport : engine->transports()) transport->note_freed(address);
  for (const auto& transport : engine->transports()) {
    if (transport->deallocate(address)) return;
  }
  std::free(address);
}

}  // namespace halyard::pml
