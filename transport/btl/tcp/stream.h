#pragma once

// Fragments and puts over one connected socket.

#include <list>
#include <map>

#include "transport/btl/rail.h"
#include "transport/btl/tcp/frame.h"
#include "transport/btl/tcp/poller.h"

namespace halyard::btl::tcp {

class Stream;

inline constexpr std::size_t largest_payload = 1 * MiB;

/// What all streams of a process share, so that an idle one holds no buffer.
struct Workshop {
  Poller poller;
  Sink* sink = nullptr;  ///< That of the current poll.
  std::vector<std::byte> incoming;
  std::vector<std::byte> outgoing;
  std::vector<Stream*> bursting;
  std::uint64_t polls = 0;
};

class Stream final : public RemoteMemory, Poller::Watcher {
 public:
  /// `on_broken` gets the reason, and has to call `close`.
  Stream(Workshop& workshop, PeerId peer, Descriptor socket, std::function<void(std::string)> on_broken);

  bool try_send(Bytes header, const Payload& payload);
  bool is_flushed() const { return unsent_.empty(); }
  /// For those in `bursting`: lets out what is held back.
  void on_poll();
  std::int64_t silence_ns();
  void close();

  Region expose(Bytes /*local*/) override { return {}; }
  Region expose_for_put(MutableBytes local) override;
  void withdraw(const Region& local) override { exposed_.erase(local.key); }
  bool can_reach(const Region& /*remote*/) override { return false; }
  void get(MutableBytes /*local*/, const Region& /*remote*/, std::size_t /*offset*/, Order after,
           Transfer& transfer) override {
    transfer.on_done(false, after);
  }
  void put(Bytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) override;

 private:
  struct Put {
    PutFrame frame;
    Bytes bytes;
    Transfer* transfer;
  };

  void on_ready(std::uint32_t events) override;

  bool continues_burst(std::size_t size);
  void end_burst();
  void keep_unsent(Bytes first, Bytes second, std::size_t written);
  std::size_t write(Bytes first, Bytes second);
  bool write_unsent();
  bool write_put();
  void flush();

  void receive();
  std::size_t take_frame(Bytes bytes);
  void finish_awaited();

  Workshop& workshop_;
  const PeerId peer_;
  Poller::Watched socket_;
  std::function<void(std::string)> on_broken_;

  // Sending. Fragments go ahead of puts that have not started.
  std::vector<std::byte> unsent_;
  std::list<Put> puts_;
  std::size_t put_written_ = 0;
  std::size_t unsent_written_ = 0;
  bool is_flushing_ = false;
  std::int64_t waiting_since_ns_ = 0;
  bool may_await_ack_ = false;

  int burst_length_ = 0;
  std::uint64_t poll_before_send_ = 0;
  std::int64_t last_send_ns_ = 0;
  bool is_listed_ = false;
  bool is_gathering_ = false;
  bool is_nagling_ = false;

  // Receiving.
  std::vector<std::byte> stub_;           ///< The start of a frame, too short to tell where the rest goes.
  std::unique_ptr<std::byte[]> partial_;  ///< A fragment that has not all come.
  Frame partial_frame_{};
  MutableBytes awaited_;  ///< The rest of that, or of a put.
  bool owes_ack_ = false;
  std::map<std::uint64_t, MutableBytes> exposed_;
  std::uint64_t last_key_ = 0;
};

}  // namespace halyard::btl::tcp
