#pragma once

#include "runtime/modex/modex.h"
#include "runtime/representation.h"
#include "transport/pml/network/rail_set.h"
#include "transport/pml/network/sequence.h"

namespace halyard::pml::network {

class Route;

/// What all routes share.
struct Commons {
  Modex& modex;
  bool checksums;
  bool fails_over;
  /// Those with something to send, for which the next poll calls `service`.
  std::vector<Route*> due = {};
  bool has_traffic = false;
  bool has_warned = false;
  bool is_finishing = false;  ///< In MPI_Finalize.
};

/// Makes one endpoint of the rails to a peer, which loses, repeats, reorders and damages nothing, or else ends the job.
///
/// Every fragment is numbered. Where it might have to be sent again, because there is another rail to fail over to or a
/// checksum to fail, a copy is kept until the peer acknowledges it.
class Route final : public btl::Endpoint {
 public:
  Route(Commons& commons, btl::PeerId peer, Representation representation, RailSet rails, btl::Sink& sink);

  Representation peers_representation() const { return representation_; }

  btl::Limits limits() const override;
  bool try_send(Bytes header, const btl::Payload& payload, btl::Order& order) override;
  /// For gets, which are not striped: null unless the best tier is one rail.
  btl::RemoteMemory* remote_memory() override { return lone_rail_ ? memory_of(*lone_rail_) : nullptr; }
  bool can_get() const { return lone_rail_ && rails_.is_up(*lone_rail_); }

  /// Null under checksums, which cover fragments only.
  btl::RemoteMemory* memory_of(int rail) const;
  /// The token for `try_send` that stands for one of a rail's own.
  static btl::Order order_on(int rail, btl::Order order);
  RailSet& rails() { return rails_; }
  /// Whether a rail's loss may be survived, so that bytes which were put may be asked for again.
  bool may_repeat() const { return keeps_; }
  /// False while something that `try_send` took still needs this process's polls in order to leave.
  bool is_flushed() const { return has_left_ || (!has_unsent() && rails_.is_flushed()); }

  /// Whether that is never so of a short message that is sent now.
  bool sends_at_once() {
    const std::optional<int> rail = rails_.nearest();
    return rail && !rails_[*rail].holds_fragments;
  }

  void on_fragment(Bytes headers, Bytes payload);
  void on_rail_lost() { lose(0, ""); }
  /// Sends what is owed, or stays due. Whether anything went.
  bool service();
  /// Call a few times a second.
  void tick();

  /// Starts the last exchange, after which either side may close its rails.
  void say_goodbye();
  bool may_close() const;

 private:
  bool has_unsent() const { return outboxes_[ordered].has_unsent() || outboxes_[bulk].has_unsent(); }
  void make_due();
  void owe(std::uint8_t flags);
  int transmit(LinkHeader link, Bytes header, const btl::Payload& payload, btl::Order after);
  bool send_repeats();
  bool send_news(btl::Order after);
  void send_news_on(RailMask rails);

  void deliver(Bytes header, Bytes payload);
  void take_news(const LinkHeader& link);
  void on_damage();
  void lose(RailMask rails, std::string_view why);
  void warn_of(int rail);
  [[noreturn]] void throw_lost(RailMask rails) const;

  Commons& commons_;
  const btl::PeerId peer_;
  const Representation representation_;
  RailSet rails_;
  btl::Sink& sink_;
  const bool keeps_;
  std::optional<int> lone_rail_;
  std::array<Outbox, streams.size()> outboxes_;
  std::array<Inbox, streams.size()> inboxes_;

  /// A put may end inside a rail's `try_send`. What it then sends has to wait, as the numbering is half done.
  bool is_transmitting_ = false;
  bool is_needed_ = false;  ///< So that the loss of all rails ends the job.
  bool is_due_ = false;
  bool owes_news_ = false;  ///< Any fragment carries it; a bare one goes if none does.
  std::uint8_t owed_flags_ = 0;
  std::size_t unacknowledged_ = 0;  ///< The weight of what the peer keeps needlessly.
  RailMask unreported_ = 0;

  int damage_in_a_row_ = 0;
  int unrepaired_ = 0;
  std::uint64_t quiet_ticks_ = 0;
  std::uint64_t finishing_ticks_ = 0;

  enum class Goodbye { no, owed, said } goodbye_ = Goodbye::no;
  bool has_left_ = false;  ///< The peer has said goodbye.
};

}  // namespace halyard::pml::network
