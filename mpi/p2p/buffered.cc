// The attached buffer only sets how much may be pending. The copies lie on the heap, where nothing is lost to
// fragmentation or overhead, and the buffer's own pages are never touched.

#include "mpi/p2p/buffered.h"

#include <limits>
#include <optional>

#include "mpi/api/arguments.h"
#include "mpi/api/p2p.h"
#include "mpi/p2p/packed_copy.h"

namespace halyard::mpi {
namespace {

struct Attached {
  void* address;
  Count size;
};

std::optional<Attached> attached;
std::size_t pending_bytes = 0;
std::size_t pending_sends = 0;

class BufferedSend final : pml::Task {
 public:
  explicit BufferedSend(const layout::Buffer& buffer) : copy_(buffer) { send_.follower = this; }

  /// From here on it owns itself.
  void start(const pml::Address& to) {
    pml::start_send(send_, to, copy_.buffer());
    pending_bytes += copy_.buffer().size;
    ++pending_sends;
  }

 private:
  void run() override {
    pending_bytes -= copy_.buffer().size;
    --pending_sends;
    delete this;
  }

  PackedCopy copy_;
  pml::Send send_;
};

void require_room(std::size_t size) {
  if (!attached) {
    throw MpiError(MPI_ERR_BUFFER, "no buffer is attached for a buffered send of {} bytes", size)
        .note("call MPI_Buffer_attach first");
  }
  const bool has_room =
      attached->address == MPI_BUFFER_AUTOMATIC || pending_bytes + size <= static_cast<std::size_t>(attached->size);
  if (!has_room) {
    throw MpiError(MPI_ERR_BUFFER,
                   "a message of {} bytes does not fit the attached buffer of {}, of which {} are in use", size,
                   attached->size, pending_bytes)
        .note("attach a larger one, or MPI_BUFFER_AUTOMATIC");
  }
}

}  // namespace

void send_buffered(const pml::Address& to, const layout::Buffer& buffer) {
  // A process that only sends has no other occasion to finish the earlier ones.
  pml::test([] { return pending_sends == 0; });
  require_room(buffer.size);
  if (pml::try_send(to, buffer)) return;
  auto send = std::make_unique<BufferedSend>(buffer);
  send->start(to);
  static_cast<void>(send.release());
}

void buffer_attach(void* buffer, Count size) {
  if (attached) throw MpiError(MPI_ERR_BUFFER, "a buffer of {} bytes is attached already", attached->size);
  if (buffer == nullptr && size > 0) throw MpiError(MPI_ERR_BUFFER, "buffer is NULL, but size is {}", size);
  attached = {buffer, buffer == MPI_BUFFER_AUTOMATIC ? 0 : not_negative(size, "size", MPI_ERR_ARG)};
}

void buffer_flush() {
  pml::wait_until([] { return pending_sends == 0; });
}

void buffer_detach(void*& buffer_addr, Count& size) {
  buffer_flush();
  const Attached detached = std::exchange(attached, std::nullopt).value_or(Attached{nullptr, 0});
  buffer_addr = detached.address;
  size = detached.size;
}

}  // namespace halyard::mpi
