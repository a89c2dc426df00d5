#include "launcher/tree/link.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>

#include "launcher/tree/codec.h"
#include "runtime/error.h"
#include "runtime/little_endian.h"

namespace halyard::launcher {
namespace {

struct FrameHeader {
  LittleEndian<std::uint32_t> size;  ///< Of the message that follows; 0 for a bare acknowledgement.
  LittleEndian<std::uint64_t> number;
  LittleEndian<std::uint64_t> received;  ///< How many messages the sender has had.
};

constexpr std::size_t batch_size = 128 * KiB;
/// With no traffic the other way, this much is received before it is acknowledged.
constexpr std::size_t acknowledgement_interval = 64 * KiB;

void append_frame(std::string& to, std::uint64_t number, std::uint64_t received, std::string_view message) {
  const FrameHeader header{static_cast<std::uint32_t>(message.size()), number, received};
  to.append(reinterpret_cast<const char*>(&header), sizeof header);
  to += message;
}

}  // namespace

std::string Link::first_frame(std::string_view message) {
  std::string frame;
  append_frame(frame, 0, 0, message);
  return frame;
}

void Link::attach(Descriptor socket) {
  detach();
  socket_ = std::move(socket);
  readable_.emplace(loop_, socket_.get(), DescriptorWatch::readable, [this] { read(); }).enable();
  writable_.emplace(loop_, socket_.get(), DescriptorWatch::writable, [this] { flush(); }).enable();
  incoming_.clear();
  outgoing_.clear();
  next_to_stage_ = first_kept_;
  bytes_to_acknowledge_ = acknowledgement_interval;  // The last acknowledgement may have been lost.
}

void Link::detach() {
  if (readable_) readable_->disable();
  if (writable_) writable_->disable();
  socket_ = {};
}

void Link::send(std::string message) {
  if (message.size() > max_message_size) {
    throw Error("a message of {} bytes between the job's daemons is over the limit of {}", message.size(),
                max_message_size);
  }
  backlog_ += message.size();
  kept_.push_back(std::move(message));
  if (socket_ && writable_) writable_->enable();
}

void Link::stage() {
  for (; next_to_stage_ < first_kept_ + kept_.size() && outgoing_.size() < batch_size; ++next_to_stage_) {
    append_frame(outgoing_, next_to_stage_, received_, kept_[next_to_stage_ - first_kept_]);
  }
  if (outgoing_.empty() && bytes_to_acknowledge_ >= acknowledgement_interval) append_frame(outgoing_, 0, received_, {});
  if (!outgoing_.empty()) bytes_to_acknowledge_ = 0;
}

void Link::flush() {
  while (socket_ && writable_) {
    if (outgoing_.empty()) stage();
    if (outgoing_.empty()) return writable_->disable();
    const ssize_t written = ::send(socket_.get(), outgoing_.data(), outgoing_.size(), MSG_NOSIGNAL);
    if (written < 0) {
      if (errno != EAGAIN) fail(errno);
      return;
    }
    outgoing_.erase(0, written);
  }
}

void Link::read() {
  static std::array<char, batch_size> buffer;  // Shared by all links: the loop has one thread.
  const ssize_t got = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
  if (got < 0 && errno == EAGAIN) return;
  if (got <= 0) return fail(got == 0 ? 0 : errno);
  incoming_.append(buffer.data(), got);
  std::size_t used = 0;
  for (std::size_t frame = 1; frame > 0 && socket_; used += frame) {
    frame = take_frame(std::string_view(incoming_).substr(used));
  }
  incoming_.erase(0, used);
  if (socket_ && writable_ && bytes_to_acknowledge_ >= acknowledgement_interval) writable_->enable();
}

std::size_t Link::take_frame(std::string_view bytes) {
  if (bytes.size() < sizeof(FrameHeader)) return 0;
  const auto header = load<FrameHeader>(reinterpret_cast<const std::byte*>(bytes.data()));
  if (header.size > max_message_size || header.number > received_ || header.received > first_kept_ + kept_.size()) {
    return fail(EPROTO), 0;
  }
  if (bytes.size() - sizeof header < header.size) return 0;
  if (header.size > 0 && header.number == received_) {
    Envelope envelope;
    try {
      envelope = decode_envelope(bytes.substr(sizeof header, header.size));
    } catch (const Error&) {
      return fail(EPROTO), 0;
    }
    ++received_;
    bytes_to_acknowledge_ += header.size;
    listener_.received(std::move(envelope));
  }
  forget_before(header.received);
  return sizeof header + header.size;
}

void Link::forget_before(std::uint64_t number) {
  if (number <= first_kept_) return;
  for (; first_kept_ < number; ++first_kept_) {
    backlog_ -= kept_.front().size();
    kept_.pop_front();
  }
  next_to_stage_ = std::max(next_to_stage_, first_kept_);
  listener_.acknowledged();
}

void Link::fail(int error) {
  detach();
  listener_.broken(error);
}

}  // namespace halyard::launcher
