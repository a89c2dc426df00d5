#include "transport/btl/sm/segment.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cerrno>

#include "runtime/error.h"

namespace halyard::btl::sm {
namespace {

/// Unlike ftruncate this never shrinks the file, so processes need not take turns.
bool grow(int file, std::uint64_t size) {
  // Going past `ulimit -f` would raise SIGXFSZ.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur) {
    errno = EFBIG;
    return false;
  }
  while (fallocate(file, 0, static_cast<off_t>(size - 1), 1) != 0) {
    if (errno != EINTR) return false;
  }
  return true;
}

}  // namespace

/// Followed by the members.
struct alignas(Member) Segment::Directory {
  std::atomic<Offset> end;
  std::size_t ring_size;
};

void Unmap::operator()(std::byte* address) const { munmap(address, size); }

std::size_t Segment::page_size() { return static_cast<std::size_t>(getpagesize()); }

std::size_t Segment::directory_size(int members) {
  return round_up(sizeof(Directory) + members * sizeof(Member), page_size());
}

Segment Segment::create(int members, std::size_t ring_size) {
  Descriptor file(memfd_create("halyard", MFD_CLOEXEC));
  if (!file || !grow(file.get(), directory_size(members))) {
    throw system_error("create shared memory").note("it counts against ulimit -f and -n");
  }
  Segment segment(std::move(file), members);
  segment.directory().end = directory_size(members);
  segment.directory().ring_size = ring_size;
  return segment;
}

Segment::Segment(Descriptor file, int members) : file_(std::move(file)), directory_(map(0, directory_size(members))) {
  if (!directory_) throw system_error("map shared memory");
}

Segment::Directory& Segment::directory() const { return *reinterpret_cast<Directory*>(directory_.get()); }

Member& Segment::member(int local_rank) const { return reinterpret_cast<Member*>(&directory() + 1)[local_rank]; }

std::size_t Segment::ring_size() const { return directory().ring_size; }

Offset Segment::reserve(std::size_t size) {
  size = round_up(size, page_size());
  Offset offset = directory().end.load();
  // The file grows first, so that a request that cannot be met takes nothing from later ones.
  do {
    if (!grow(file_.get(), offset + size)) return 0;
  } while (!directory().end.compare_exchange_strong(offset, offset + size));
  return offset;
}

Mapping Segment::map(Offset offset, std::size_t size) const {
  void* const address =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), static_cast<off_t>(offset));
  return {address == MAP_FAILED ? nullptr : static_cast<std::byte*>(address), Unmap{size}};
}

void Segment::discard(Offset offset, std::size_t size) {
  fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(size));
}

}  // namespace halyard::btl::sm
