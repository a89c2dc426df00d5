// Long messages from and into memory whose pages change, on two ranks. A stale registration shows as wrong bytes.

#include <fcntl.h>
#include <linux/netlink.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <span>
#include <thread>

#include "tests/mpi/p2p/support.h"

namespace halyard::test {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t size = 64 * page;
constexpr int writable = PROT_READ | PROT_WRITE;

using Memory = std::span<unsigned char>;

Memory as_memory(void* address, std::size_t length = size) { return {static_cast<unsigned char*>(address), length}; }

Memory map(void* where = nullptr, std::size_t length = size) {
  void* const address = mmap(where, length, writable, MAP_PRIVATE | MAP_ANONYMOUS | (where ? MAP_FIXED : 0), -1, 0);
  EXPECT_NE(address, MAP_FAILED);
  return as_memory(address, length);
}

std::size_t pinned_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmPin:";) {
  }
  std::size_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

/// New bytes go there and other new bytes come back, all through `memory`.
void exchange(Memory memory, int times = 1) {
  static int serial = 0;
  const int count = static_cast<int>(memory.size());
  for (int turn = 0; turn < 2 * times; ++turn) {
    const Message expected = pattern(++serial, memory.size());
    if (rank_in() == turn % 2) {
      std::ranges::copy(expected, memory.begin());
      MPI_Send(memory.data(), count, MPI_BYTE, right(), 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(memory.data(), count, MPI_BYTE, left(), 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      ASSERT_TRUE(std::ranges::equal(memory, expected));
    }
  }
}

/// Uses the memory until it is in the cache, without which these tests would prove nothing.
void warm(Memory memory) {
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Iprobe(0, 1, MPI_COMM_WORLD, std::array<int, 1>().data(), MPI_STATUS_IGNORE);
  const std::size_t before = pinned_bytes();
  for (int is_cached = 0, rounds = 0; is_cached == 0; ++rounds) {
    ASSERT_LT(rounds, 40) << "it is never cached";
    exchange(memory, 2);
    is_cached = pinned_bytes() >= before + memory.size() ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &is_cached, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
  }
}

/// Its mapping stays, so that the next test gets other addresses.
void expect_new_bytes_after(const std::function<void(Memory)>& change) {
  const Memory memory = map();
  warm(memory);
  change(memory);
  exchange(memory, 2);
}

TEST(Remapped, ByMunmap) {
  expect_new_bytes_after([](Memory memory) {
    syscall(SYS_munmap, memory.data(), size);
    map(memory.data());
  });
}

TEST(Remapped, ByMmapOverOnePage) {
  expect_new_bytes_after([](Memory memory) { map(&memory[17 * page], page); });
}

TEST(Remapped, ByMadvise) {
  expect_new_bytes_after([](Memory memory) { ASSERT_EQ(madvise(&memory[size - page], page, MADV_DONTNEED), 0); });
}

TEST(Remapped, ByMremapAway) {
  expect_new_bytes_after([](Memory memory) {
    ASSERT_NE(mremap(memory.data(), size, size, MREMAP_MAYMOVE | MREMAP_FIXED, map().data()), MAP_FAILED);
    map(memory.data());
  });
}

TEST(Remapped, ByMremapOnTop) {
  expect_new_bytes_after([](Memory memory) {
    ASSERT_NE(mremap(map().data(), size, size, MREMAP_MAYMOVE | MREMAP_FIXED, memory.data()), MAP_FAILED);
  });
}

TEST(Remapped, ByAnotherThread) {
  expect_new_bytes_after([](Memory memory) { std::thread([&] { map(memory.data()); }).join(); });
}

TEST(Remapped, AfterMoreChangesThanAreRemembered) {
  const Memory whole = map(nullptr, size + page);
  warm(whole.first(size));
  for (int each = 0; each < 300; ++each) madvise(&whole[size], page, MADV_DONTNEED);
  map(whole.data());
  exchange(whole.first(size));
}

TEST(Remapped, ByBrk) {
  // The allocator is to put nothing above this block.
  constexpr std::intptr_t length = size + page;
  const auto start = reinterpret_cast<std::uintptr_t>(sbrk(length));
  const Memory memory = as_memory(reinterpret_cast<void*>((start + page - 1) / page * page));
  warm(memory);
  ASSERT_EQ(reinterpret_cast<std::uintptr_t>(sbrk(-length)), start + length);
  sbrk(length);
  exchange(memory);
}

TEST(Remapped, ByAHoleInASharedFile) {
  const int file = memfd_create("buffer", 0);
  ASSERT_EQ(ftruncate(file, size), 0);
  const Memory memory = as_memory(mmap(nullptr, size, writable, MAP_SHARED, file, 0));
  exchange(memory, 4);
  ASSERT_EQ(fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, size), 0);
  exchange(memory);
  close(file);
}

TEST(Watched, MemoryCanStillBeMovedWhole) {
  const Memory whole = map(nullptr, 3 * size);
  warm(whole.subspan(size, size));
  EXPECT_NE(mremap(whole.data(), 3 * size, 8 * size, MREMAP_MAYMOVE), MAP_FAILED);
}

TEST(Watched, PagesAreLetGoOnceUnmapped) {
  const Memory memory = map();
  warm(memory);
  const std::size_t before = pinned_bytes();
  map(memory.data());
  for (int flag = 0; pinned_bytes() > before - size;) MPI_Iprobe(0, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
}

TEST(Allocated, MemoryIsCachedUntilItIsFreed) {
  for (int round = 0; round < 2; ++round) {
    void* block = nullptr;
    MPI_Alloc_mem(size, MPI_INFO_NULL, &block);
    warm(as_memory(block));
    const std::size_t before = pinned_bytes();
    MPI_Free_mem(block);
    EXPECT_LE(pinned_bytes(), before - size);
  }
}

TEST(Uncached, NothingStaysRegistered) {
  const std::size_t before = pinned_bytes();
  exchange(map(), 4);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_LT(pinned_bytes(), before + size);
}

TEST(Sizes, ManyPiecesAtAnOddAddress) {
  const Memory memory = map(nullptr, 6'000'000);
  exchange(memory.subspan(3, 5'300'001), 3);
  munmap(memory.data(), memory.size());
}

TEST(Sizes, ReadOnlyMemoryCanBeSent) {
  const Message expected = pattern(1, size);
  const Memory source = map();
  std::ranges::copy(expected, source.begin());
  mprotect(source.data(), size, PROT_READ);
  for (int round = 0; round < 3; ++round) {
    Message target(size);
    MPI_Sendrecv(source.data(), size, MPI_BYTE, right(), 0, target.data(), size, MPI_BYTE, left(), 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    ASSERT_TRUE(target == expected);
  }
}

TEST(Fork, ParentAndChildKeepTheirOwnBytes) {
  const Memory memory = map();
  warm(memory);
  std::ranges::fill(memory, 7);
  std::array<int, 2> pipe_ends{};
  ASSERT_EQ(pipe(pipe_ends.data()), 0);
  const pid_t child = fork();
  if (child == 0) {
    char unused = 0;
    const bool is_intact = read(pipe_ends[0], &unused, 1) == 1 && std::ranges::count(memory, 7) == size;
    _exit(is_intact && munmap(memory.data(), size) == 0 ? 0 : 1);
  }
  exchange(memory, 2);
  ASSERT_EQ(write(pipe_ends[1], "", 1), 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  exchange(memory);
  for (const int end : pipe_ends) close(end);
}

TEST(Fork, SystemInTheMiddleOfATransfer) {
  const Message sent = pattern(rank_in(), 8 * size);
  Message received(sent.size());
  std::array<MPI_Request, 2> requests{};
  MPI_Irecv(received.data(), 8 * size, MPI_BYTE, left(), 0, MPI_COMM_WORLD, &requests[0]);
  MPI_Isend(sent.data(), 8 * size, MPI_BYTE, right(), 0, MPI_COMM_WORLD, &requests[1]);
  MPI_Barrier(MPI_COMM_WORLD);
  EXPECT_EQ(std::system("exit 3"), W_EXITCODE(3, 0));
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
  EXPECT_TRUE(received == pattern(left(), 8 * size));
}

/// A child that kept the watch alive would leave the munmap waiting for ever.
TEST(Fork, AChildMayOutliveMpi) {
  static const Memory memory = map();
  warm(memory);
  std::array<int, 2> pipe_ends{};
  ASSERT_EQ(pipe(pipe_ends.data()), 0);
  if (fork() == 0) {
    close(pipe_ends[1]);
    char unused = 0;
    _exit(static_cast<int>(read(pipe_ends[0], &unused, 1)));
  }
  std::atexit([] { munmap(memory.data(), size); });
}

}  // namespace
}  // namespace halyard::test

/// Stands in for the C library's. Without RDMA netlink, libibverbs takes the kernel for one that is not safe for fork.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" [[gnu::visibility("default")]] int socket(int family, int type, int protocol) noexcept {
  using halyard::test::setting;
  if (family == AF_NETLINK && protocol == NETLINK_RDMA &&
      setting("HALYARD_TEST_OLD_KERNEL_RANK", -1) == setting("OMPI_COMM_WORLD_RANK", 0)) {
    errno = EPROTONOSUPPORT;
    return -1;
  }
  return static_cast<int>(syscall(SYS_socket, family, type, protocol));
}
