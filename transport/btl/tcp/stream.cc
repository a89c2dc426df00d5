#include "transport/btl/tcp/stream.h"

#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/uio.h>

#include <algorithm>

#include "runtime/cpu.h"

namespace halyard::btl::tcp {
namespace {

constexpr std::size_t most_unsent = 64 * KiB;
// Up to this, a copy costs less than a second piece in the system call.
constexpr std::size_t largest_copied = 4 * KiB;
// What one read takes into the shared buffer. Whatever of a put lands there has to be copied again.
constexpr std::size_t read_size = 128 * KiB;
constexpr std::size_t read_size_before_put = 2 * KiB;

constexpr std::size_t largest_in_burst = 16 * KiB;
constexpr std::int64_t longest_gap_in_burst_ns = 5000;
constexpr int sends_before_burst = 3;

}  // namespace

Stream::Stream(Workshop& workshop, PeerId peer, Descriptor socket, std::function<void(std::string)> on_broken)
    : workshop_(workshop),
      peer_(peer),
      socket_(workshop.poller, std::move(socket), *this, EPOLLIN),
      on_broken_(std::move(on_broken)) {}

void Stream::on_ready(std::uint32_t events) {
  if ((events & ~EPOLLOUT) != 0) receive();
  if ((events & EPOLLOUT) != 0) flush();
}

void Stream::close() {
  socket_.release();
  unsent_ = {};
  awaited_ = {};
  for (const Put& put : std::exchange(puts_, {})) put.transfer->on_done(false, Order::none);
}

// Sending

// A lone message leaves at once. Those of a burst that may wait are gathered here until the next poll. For the others
// Nagle's algorithm is turned on, so that the kernel gathers them while a packet is unacknowledged, and sends them
// without this process's help. Their frames ask the receiver not to delay that acknowledgement. The first such frame
// goes before the switch, so that the packet which is waited for is one that asks.
bool Stream::continues_burst(std::size_t size) {
  const bool follows = std::exchange(poll_before_send_, workshop_.polls) == workshop_.polls && size <= largest_in_burst;
  if (follows && (burst_length_ == 0 || now_ns() - last_send_ns_ < longest_gap_in_burst_ns)) {
    if (++burst_length_ == sends_before_burst && !std::exchange(is_listed_, true)) workshop_.bursting.push_back(this);
    return burst_length_ >= sends_before_burst;
  }
  end_burst();
  return false;
}

void Stream::end_burst() {
  burst_length_ = 0;
  if (std::exchange(is_gathering_, false)) flush();
  if (std::exchange(is_nagling_, false) && socket_) set_option(socket_.get(), IPPROTO_TCP, TCP_NODELAY, 1);
}

void Stream::on_poll() {
  is_listed_ = false;
  end_burst();
}

bool Stream::try_send(Bytes header, const Payload& payload) {
  const bool is_in_burst = continues_burst(payload.size);
  const bool waits = is_in_burst && payload.may_wait;
  if (is_gathering_ && (!waits || unsent_.size() >= most_unsent)) {
    is_gathering_ = false;
    flush();
  }
  if (!socket_ || unsent_.size() >= most_unsent) return false;

  const bool nagles = is_in_burst && !waits;
  const bool is_copied = payload.size <= largest_copied || !payload.buffer->is_contiguous();
  std::vector<std::byte>& outgoing = workshop_.outgoing;
  const std::size_t first_size = sizeof(FrameHeader) + header.size() + (is_copied ? payload.size : 0);
  if (outgoing.size() < first_size) outgoing.resize(first_size);
  store(outgoing.data(), FrameHeader({header.size(), payload.size, nagles}));
  std::byte* const after_header = std::copy(header.begin(), header.end(), outgoing.data() + sizeof(FrameHeader));
  if (is_copied) payload.copy_to(after_header);
  const Bytes first(outgoing.data(), first_size);
  const Bytes second = is_copied ? Bytes() : Bytes(payload.buffer->base + payload.offset, payload.size);

  const std::size_t written = !waits && unsent_.empty() && put_written_ == 0 ? write(first, second) : 0;
  if (!socket_) return false;
  if (written < first.size() + second.size()) {
    keep_unsent(first, second, written);
    waits ? void(is_gathering_ = true) : socket_.await(EPOLLIN | EPOLLOUT);
  }
  if (nagles && !std::exchange(is_nagling_, true)) set_option(socket_.get(), IPPROTO_TCP, TCP_NODELAY, 0);
  if (burst_length_ != 0) last_send_ns_ = now_ns();
  return true;
}

void Stream::keep_unsent(Bytes first, Bytes second, std::size_t written) {
  for (const Bytes piece : {first, second}) {
    const std::size_t gone = std::min(written, piece.size());
    unsent_.insert(unsent_.end(), piece.begin() + static_cast<std::ptrdiff_t>(gone), piece.end());
    written -= gone;
  }
}

/// How much the kernel took. The stream may be closed afterwards.
std::size_t Stream::write(Bytes first, Bytes second) {
  may_await_ack_ = true;
  std::array pieces{iovec{const_cast<std::byte*>(first.data()), first.size()},
                    iovec{const_cast<std::byte*>(second.data()), second.size()}};
  const msghdr message{nullptr, 0, pieces.data(), pieces.size(), nullptr, 0, 0};
  const ssize_t written = second.empty() ? ::send(socket_.get(), first.data(), first.size(), MSG_NOSIGNAL)
                                         : ::sendmsg(socket_.get(), &message, MSG_NOSIGNAL);
  if (written < 0 && errno != EAGAIN) on_broken_(std::strerror(errno));
  return std::max<ssize_t>(written, 0);
}

void Stream::put(Bytes local, const Region& remote, std::size_t offset, Order after, Transfer& transfer) {
  if (!socket_) return transfer.on_done(false, after);
  end_burst();
  puts_.push_back({{FrameHeader({Frame::put, 0, false}), {remote.key, offset, local.size()}}, local, &transfer});
  flush();
}

/// These two return whether they got to the end.
bool Stream::write_unsent() {
  unsent_written_ += write(Bytes(unsent_).subspan(unsent_written_), {});
  if (!socket_ || unsent_written_ < unsent_.size()) return false;
  unsent_written_ = 0;
  unsent_.clear();
  if (burst_length_ == 0) unsent_.shrink_to_fit();
  return true;
}

bool Stream::write_put() {
  const Put put = puts_.front();
  const Bytes frame = bytes_of(put.frame);
  put_written_ += put_written_ < frame.size() ? write(frame.subspan(put_written_), put.bytes)
                                              : write(put.bytes.subspan(put_written_ - frame.size()), {});
  if (!socket_ || put_written_ < frame.size() + put.bytes.size()) return false;
  put_written_ = 0;
  puts_.pop_front();
  // The socket keeps order, so anything that is sent from now on is behind it.
  put.transfer->on_done(true, Order::none);
  return true;
}

void Stream::flush() {
  if (std::exchange(is_flushing_, true)) return;
  const auto is_idle = [&] { return !socket_ || (unsent_.empty() && puts_.empty()); };
  while (!is_idle() && (put_written_ == 0 && !unsent_.empty() ? write_unsent() : write_put())) {
  }
  is_flushing_ = false;
  socket_.await(is_idle() ? EPOLLIN : EPOLLIN | EPOLLOUT);
}

// TCP_USER_TIMEOUT cannot serve: it also ends a connection whose peer computes for long with its window full.
std::int64_t Stream::silence_ns() {
  tcp_info info{};
  socklen_t size = sizeof info;
  int queued = 0;
  if (may_await_ack_ && ::ioctl(socket_.get(), SIOCOUTQ, &queued) == 0)
    ::getsockopt(socket_.get(), IPPROTO_TCP, TCP_INFO, &info, &size);
  may_await_ack_ = queued != 0;
  // Probes go out when the window is closed or the route is gone. The counts stay up until the peer takes
  // new data or answers a probe, and any packet from it starts the silence anew.
  if (info.tcpi_retransmits == 0 && info.tcpi_probes < 2) return waiting_since_ns_ = 0;
  const std::int64_t now = now_ns();
  if (now - waiting_since_ns_ > std::int64_t{info.tcpi_last_ack_recv} * 1'000'000) waiting_since_ns_ = now;
  return now - waiting_since_ns_ + 1;
}

// Receiving

Region Stream::expose_for_put(MutableBytes local) {
  exposed_.emplace(++last_key_, local);
  return {reinterpret_cast<std::uintptr_t>(local.data()), last_key_};
}

void Stream::receive() {
  if (!socket_) return;
  std::vector<std::byte>& incoming = workshop_.incoming;
  if (incoming.empty()) incoming.resize(sizeof(PutFrame) + read_size);
  std::byte* const after_stub = std::copy(stub_.begin(), stub_.end(), incoming.data());
  std::array pieces{iovec{awaited_.data(), awaited_.size()},
                    iovec{after_stub, exposed_.empty() ? read_size : read_size_before_put}};
  const ssize_t count = awaited_.empty() ? ::recv(socket_.get(), after_stub, pieces[1].iov_len, 0)
                                         : ::readv(socket_.get(), pieces.data(), pieces.size());
  if (count < 0 && errno == EAGAIN) return;
  if (count <= 0) return on_broken_(count == 0 ? "closed by the other side" : std::strerror(errno));

  socket_.favour();
  const std::size_t direct = std::min<std::size_t>(count, awaited_.size());
  awaited_ = awaited_.subspan(direct);
  if (direct != 0 && awaited_.empty()) finish_awaited();
  Bytes rest(incoming.data(), after_stub + (count - direct));
  while (socket_ && !rest.empty()) {
    const std::size_t taken = take_frame(rest);
    if (taken == 0) break;
    rest = rest.subspan(taken);
  }
  stub_.assign(rest.begin(), rest.end());
  if (std::exchange(owes_ack_, false) && socket_) set_option(socket_.get(), IPPROTO_TCP, TCP_QUICKACK, 1);
}

/// Acts on the frame that starts `bytes`, and returns how many of them it has taken.
std::size_t Stream::take_frame(Bytes bytes) {
  if (bytes.size() < sizeof(FrameHeader)) return 0;
  const Frame frame = load<FrameHeader>(bytes.data()).decode();
  owes_ack_ |= frame.is_in_burst;
  std::size_t prefix = sizeof(FrameHeader);
  if (frame.header_size == Frame::put) {
    prefix = sizeof(PutFrame);
    if (bytes.size() < prefix) return 0;
    const PutTarget target = load<PutFrame>(bytes.data()).target;
    const auto region = exposed_.find(target.key);
    if (region == exposed_.end() || target.offset > region->second.size() ||
        target.size > region->second.size() - target.offset) {
      on_broken_("it brought a put for memory that is not exposed");
      return 0;
    }
    awaited_ = region->second.subspan(target.offset, target.size);
  } else if (const std::size_t size = frame.header_size + frame.payload_size; bytes.size() >= prefix + size) {
    workshop_.sink->on_fragment(peer_, bytes.subspan(prefix, frame.header_size),
                                bytes.subspan(prefix + frame.header_size, frame.payload_size));
    return prefix + size;
  } else {
    partial_.reset(new std::byte[size]);
    partial_frame_ = frame;
    awaited_ = {partial_.get(), size};
  }
  const Bytes here = bytes.subspan(prefix, std::min(awaited_.size(), bytes.size() - prefix));
  std::copy(here.begin(), here.end(), awaited_.begin());
  awaited_ = awaited_.subspan(here.size());
  return prefix + here.size();
}

void Stream::finish_awaited() {
  if (const auto fragment = std::move(partial_)) {
    const std::size_t header = partial_frame_.header_size;
    workshop_.sink->on_fragment(peer_, {fragment.get(), header},
                                {fragment.get() + header, partial_frame_.payload_size});
  }
}

}  // namespace halyard::btl::tcp
