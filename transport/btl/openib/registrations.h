#pragma once

#include <map>
#include <vector>

#include "runtime/bytes.h"
#include "transport/btl/openib/unmap_monitor.h"
#include "transport/btl/openib/verbs.h"

namespace halyard::btl::openib {

/// Keeps memory registered. Null if it could not be.
using Registration = std::shared_ptr<const ibv_mr>;

/// Registers the application's memory, for all ports. A registration holds on to pages, not to addresses, so it is kept
/// between messages only if the pages cannot change unseen: in memory that the library allocated, or that the
/// `UnmapMonitor` watches.
class Registrations : Pinned {
 public:
  enum class Use { local_source, local_target, remote_source, remote_target };

  explicit Registrations(int ranks_on_host);

  /// From the cache. Memory enters it once it has been asked for repeatedly, and so seems worth the cost.
  Registration cached(ibv_pd* domain, Bytes memory, Use use);
  /// For one use, and of exactly those bytes.
  Registration fresh(ibv_pd* domain, Bytes memory, Use use);

  void note_allocated(Bytes block);
  void note_freed(const void* block);
  /// Lets go of the pages of memory that has been unmapped.
  void tidy() {
    if (monitor_ && monitor_->has_changes()) [[unlikely]]
      take_changes();
  }

 private:
  struct Entry {
    Span pages;
    Registration registration;
    bool is_watched;
    std::uint64_t last_use;
    std::size_t sighting;
  };
  /// By domain and first page. No entry of a domain contains another, so they are in order of their last pages too.
  using Entries = std::map<std::pair<ibv_pd*, std::uintptr_t>, Entry>;

  /// Counts the recent requests for one range.
  struct Sighting {
    std::uint32_t tag = 0;
    int count = 0;
  };

  Entry* find(ibv_pd* domain, Span pages);
  Registration admit(ibv_pd* domain, Span pages, bool is_allocated, std::size_t sighting);
  bool watch(Span pages);
  bool catch_up();
  void take_changes();
  void forget(Span changed);
  Entries::iterator erase(Entries::iterator entry);
  bool is_in_allocated_block(Bytes memory) const;
  Registration enrol(ibv_pd* domain, Span span, int access);

  std::size_t most_bytes_;
  std::size_t bytes_ = 0;
  std::uint64_t uses_ = 0;
  Entries entries_;
  std::vector<Sighting> sightings_;
  std::map<std::uintptr_t, Span> allocated_;
  bool may_start_monitor_;
  std::unique_ptr<UnmapMonitor> monitor_;
};

}  // namespace halyard::btl::openib
