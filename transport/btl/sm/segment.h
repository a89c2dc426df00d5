#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <memory>

#include "runtime/owned.h"
#include "transport/btl/sm/doorbell.h"

namespace halyard::btl::sm {

struct Unmap {
  std::size_t size = 0;
  void operator()(std::byte* address) const;
};
using Mapping = std::unique_ptr<std::byte, Unmap>;

/// A place in the segment. 0 is never given out.
using Offset = std::uint64_t;

/// Lets a peer check that `pid` means the same process to it, which across PID namespaces it does not.
struct Identity {
  pid_t pid;
  std::uint64_t secret_address;
  Doorbell::Secret secret;
};

/// What a process shows to the others of its host. It is all zeros until that process has joined.
struct Member {
  SleepState sleep;
  /// The newest of the rings that lead here. Each names the one before.
  std::atomic<Offset> newest_ring;
  Identity identity;
};

/// The one anonymous file that the ranks of a host share. It grows on demand, processes map only the parts that they
/// use, and it vanishes with the last of them. Failures are reported by `errno` and an empty result.
class Segment {
 public:
  static Segment create(int members, std::size_t ring_size);
  Segment(Descriptor file, int members);

  int descriptor() const { return file_.get(); }
  Member& member(int local_rank) const;
  /// Bytes of payload in each ring.
  std::size_t ring_size() const;

  /// Whole pages, which read as zeros and take no memory until touched.
  Offset reserve(std::size_t size);
  Mapping map(Offset offset, std::size_t size) const;
  /// Gives the memory back to the system. The place stays reserved.
  void discard(Offset offset, std::size_t size);

  static std::size_t page_size();

 private:
  struct Directory;
  static std::size_t directory_size(int members);
  Directory& directory() const;

  Descriptor file_;
  Mapping directory_;
};

}  // namespace halyard::btl::sm
