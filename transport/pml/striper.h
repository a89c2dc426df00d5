#pragma once

#include <deque>
#include <list>
#include <vector>

#include "transport/pml/network/route.h"
#include "transport/pml/pml.h"

namespace halyard::pml {

/// Has one peer put the bodies of its long messages straight into their receives, in chunks, over all rails in use.
///
/// Only the chunks under way are exposed, so registering one overlaps the transfer of others. Each rail's share follows
/// its measured rate. The sender answers each chunk once, with `put_done` or `put_failed`.
class Striper : Pinned {
 public:
  Striper(Peer& peer, network::Route& route);

  void add(Receive& receive, const wire::Begin& begin);
  void on_answer(const wire::Piece& answer);

 private:
  struct Body {
    Receive* receive;
    wire::Token send;
    std::size_t next;
    std::size_t end;
    int unanswered = 0;
  };
  struct Chunk {
    std::list<Body>::iterator body;
    std::size_t offset;
    std::size_t size;
    int rail;
    btl::Region region;
    std::int64_t asked_ns;
  };
  struct Gauge {
    double nominal_rate;
    double rate;  ///< Bytes per nanosecond.
    std::size_t awaited = 0;
    std::int64_t last_landing_ns = 0;

    double time_for(std::size_t more) const { return static_cast<double>(awaited + more) / rate; }
  };
  struct Assignment {
    int rail;
    std::size_t size;
  };

  void ask_for_more();
  std::optional<Assignment> assign(network::RailMask rails, std::size_t rest);
  void ask(std::list<Body>::iterator body, const std::optional<Assignment>& assignment);
  void measure(const Chunk& chunk);
  void release_if_done(std::list<Body>::iterator body);

  Peer& peer_;
  network::Route& route_;
  std::vector<Gauge> gauges_;
  std::list<Body> unasked_;  ///< Oldest first; only the first is partly asked for.
  std::list<Body> asked_;
  std::deque<Chunk> chunks_;
};

}  // namespace halyard::pml
