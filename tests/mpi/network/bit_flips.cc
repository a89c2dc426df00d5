// These stand in for the C library's functions, in Halyard too, so the damage is done below all of it.

#include "tests/mpi/network/bit_flips.h"

#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <random>

namespace halyard::test {
namespace {

thread_local std::size_t mean_gap = 0;
std::size_t until_flip = 0;
int flips = 0;
std::mt19937_64 generator(1);

void damage(void* bytes, std::size_t size) {
  if (mean_gap == 0) return;
  // Never two in the 12 bytes that mark off a frame, where the tcp BTL would lose its place and give the rail up.
  for (; until_flip < size; until_flip += 12 + generator() % (2 * mean_gap), ++flips) {
    static_cast<unsigned char*>(bytes)[until_flip] ^= 1U << generator() % 8;
  }
  until_flip -= size;
}

}  // namespace

void flip_bits(std::size_t gap) { mean_gap = gap; }
int bits_flipped() { return flips; }

}  // namespace halyard::test

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] ssize_t recv(int socket, void* bytes, std::size_t size, int flags) {
  const ssize_t count = syscall(SYS_recvfrom, socket, bytes, size, flags, nullptr, nullptr);
  if (count > 0) halyard::test::damage(bytes, count);
  return count;
}

extern "C" [[gnu::visibility("default")]] ssize_t readv(int socket, const iovec* pieces, int piece_count) {
  const ssize_t count = syscall(SYS_readv, socket, pieces, piece_count);
  for (ssize_t left = count; left > 0; left -= static_cast<ssize_t>(pieces->iov_len), ++pieces) {
    halyard::test::damage(pieces->iov_base, std::min<std::size_t>(left, pieces->iov_len));
  }
  return count;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
