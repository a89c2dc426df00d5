#pragma once

#include <unordered_map>

#include "transport/pml/network/route.h"

namespace halyard::pml::network {

/// The network BTLs of this process, and a route to each peer that it has talked to through them.
class Network final : Pinned, btl::Sink {
 public:
  struct Transport {
    std::string_view name;
    btl::Btl* btl;
  };
  /// Who gets the fragments from peers that write numbers as this process does, and from the others.
  struct Sinks {
    btl::Sink& like;
    btl::Sink& unlike;
  };

  /// How often it has to be polled, to notice rails that have gone silent.
  static constexpr int tick_ms = 100;

  /// Best first. Puts what peers need to know of this process into the modex.
  Network(Modex& modex, std::vector<Transport> transports, Sinks sinks);

  /// Null if no network leads there.
  Route* route_to(btl::PeerId peer);

  bool poll(bool is_spinning);
  /// Whether anything has been sent or received lately.
  bool is_warm() const { return commons_.has_traffic || idle_polls_ < polls_while_warm; }

  void begin_finishing() { commons_.is_finishing = true; }
  void say_goodbye();
  bool may_close() const;

 private:
  static constexpr int polls_while_warm = 256;

  bool on_fragment(btl::PeerId from, Bytes header, Bytes payload) override;
  void on_rail_lost(btl::PeerId peer) override;
  void tick_if_due();

  Commons commons_;
  std::vector<Transport> transports_;
  Sinks sinks_;
  std::unordered_map<btl::PeerId, Route> routes_;
  std::vector<Route*> servicing_;
  std::int64_t next_tick_ms_ = 0;
  int idle_polls_ = polls_while_warm;
  unsigned busy_polls_ = 0;
  Route* latest_ = nullptr;  ///< The one that was heard from last.
  btl::PeerId latest_peer_ = 0;
  bool is_leaving_ = false;
};

}  // namespace halyard::pml::network
