#pragma once

#include <array>
#include <deque>
#include <map>
#include <optional>

#include "transport/btl/chooser.h"
#include "transport/pml/pml.h"
#include "transport/pml/striper.h"

namespace halyard::pml {

/// Fetches from one peer what its matched messages have beyond their heads, each by the method that is measured to be
/// fastest for messages like it. On a network there is no contest: a get where that costs no registration, else puts.
class Rendezvous final : Task {
 public:
  static Rendezvous& with(Peer& peer);
  explicit Rendezvous(Peer& peer) : peer_(peer) {}

  void add(Receive& receive, const wire::Begin& begin);
  void on_complete(Receive& receive);
  void note_peers_choice(const wire::Reply& reply);
  bool is_busy() const {
    return active_[0].receive != nullptr || active_[1].receive != nullptr || !waiting_.empty() || striped_ != 0;
  }
  Striper& striper() { return *striper_; }

 private:
  struct Waiting {
    Receive* receive;
    wire::Begin begin;
  };

  struct Active final : btl::Transfer {
    void start_get(std::size_t offset, std::size_t end);
    wire::Reply reply() const;
    void on_done(bool succeeded, btl::Order order) override;

    Peer* peer = nullptr;
    Receive* receive = nullptr;  ///< Null while this place is free.
    wire::Begin begin{};
    std::size_t get_offset = 0;
    std::size_t get_end = 0;
    btl::Chooser* chooser = nullptr;  ///< Null if there was no choice.
    wire::Method method{};
    std::uint8_t message_class = 0;
    std::int64_t started = 0;
  };

  /// Long messages of like size in like memory.
  struct Class {
    btl::Chooser chooser;
    wire::Method peers_method{};
    int uses_of_peers_method = 0;
  };

  Class& class_numbered(int number);
  bool is_for_get(const Receive& receive, const wire::Begin& begin) const;
  bool is_for_striper(const Receive& receive, const wire::Begin& begin) const;
  void run() override;
  void start(Active& active);
  void choose(Active& active, const btl::Region& local);

  Peer& peer_;
  /// Two at a time hide the handshake. More would only mean that a bad choice is made more often before it is seen.
  std::array<Active, 2> active_;
  std::deque<Waiting> waiting_;
  std::int64_t last_completion_ = 0;
  std::map<int, Class> classes_;
  std::optional<Striper> striper_;
  int striped_ = 0;
};

}  // namespace halyard::pml
