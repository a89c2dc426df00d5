#include "transport/btl/sm/doorbell.h"

#include <sched.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>

#include "runtime/error.h"

namespace halyard::btl::sm {
namespace {

constexpr socklen_t address_size = offsetof(sockaddr_un, sun_path) + sizeof(Doorbell::Name);

Descriptor open_socket() {
  Descriptor socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  if (!socket) throw system_error("open a socket to the other ranks of this host");
  return socket;
}

/// Opened ahead of need, as ringing follows a send that has succeeded and so must not fail.
int ringer = -1;

sockaddr_un address_of(const Doorbell::Name& name) {
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  std::copy(name.begin(), name.end(), address.sun_path);
  return address;
}

/// A secret with room for one descriptor.
struct Parcel : Pinned {
  Doorbell::Secret secret{};
  iovec part{secret.data(), secret.size()};
  alignas(cmsghdr) char control[CMSG_LEN(sizeof(int))]{};
  msghdr message{nullptr, 0, &part, 1, control, sizeof control, 0};
};

}  // namespace

Doorbell::Doorbell() : socket_(open_socket()) {
  if (ringer < 0) ringer = open_socket().release();
  sockaddr_un address = address_of({});
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (bind(socket_.get(), generic, sizeof(sa_family_t)) != 0 || getsockname(socket_.get(), generic, &size) != 0) {
    throw system_error("name a socket for the other ranks of this host");
  }
  std::copy_n(address.sun_path, name_.size(), name_.begin());
}

void Doorbell::clear() {
  for (char ignored = 0; recv(socket_.get(), &ignored, 1, MSG_DONTWAIT) >= 0;) {
  }
}

void Doorbell::ring(const Name& name) {
  const sockaddr_un address = address_of(name);
  const auto send = [&] {
    return sendto(ringer, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL, reinterpret_cast<const sockaddr*>(&address),
                  address_size);
  };
  // Unread datagrams count against the socket that sent them, and waking some hundred peers at once fills it. Any
  // other failure means that the peer has ended, or has enough to read.
  if (send() < 0 && errno == EAGAIN) {
    if (const int fresh = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0); fresh >= 0)
      close(std::exchange(ringer, fresh));
    send();
  }
}

void Doorbell::send_descriptor(const Name& to, const Secret& secret, int descriptor) {
  sockaddr_un address = address_of(to);
  Parcel parcel;
  parcel.secret = secret;
  parcel.message.msg_name = &address;
  parcel.message.msg_namelen = address_size;
  cmsghdr& rights = *CMSG_FIRSTHDR(&parcel.message);
  rights.cmsg_len = sizeof parcel.control;
  rights.cmsg_level = SOL_SOCKET;
  rights.cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(&rights), &descriptor, sizeof descriptor);

  const Descriptor socket = open_socket();
  while (sendmsg(socket.get(), &parcel.message, MSG_NOSIGNAL) < 0) {
    // Descriptors on their way count against `ulimit -n` until their receivers have run.
    if (errno != EINTR && errno != ETOOMANYREFS) {
      throw system_error("pass shared memory to another rank of this host")
          .note("the ranks of one host have to be in one network namespace");
    }
    sched_yield();
  }
}

Descriptor Doorbell::receive_descriptor(const Secret& secret) {
  while (true) {
    Parcel parcel;
    if (recvmsg(socket_.get(), &parcel.message, MSG_CMSG_CLOEXEC) < 0) {
      if (errno == EINTR) continue;
      throw system_error("receive this host's shared memory");
    }
    const cmsghdr* const rights = CMSG_FIRSTHDR(&parcel.message);
    Descriptor received(rights != nullptr ? load<int>(reinterpret_cast<const std::byte*>(CMSG_DATA(rights))) : -1);
    if (parcel.secret != secret) continue;
    if (!received) throw Error("cannot receive this host's shared memory: too many open files").note("raise ulimit -n");
    return received;
  }
}

void SleepState::wake() {
  if (asleep.exchange(false, std::memory_order_acquire)) Doorbell::ring(doorbell);
}

}  // namespace halyard::btl::sm
