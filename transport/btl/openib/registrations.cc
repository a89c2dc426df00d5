#include "transport/btl/openib/registrations.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "transport/btl/openib/openib_params.h"

namespace halyard::btl::openib {
namespace {

constexpr std::size_t most_entries = 2048;
constexpr int sighting_bits = 12;
constexpr int sightings_to_admit = 2;
// Memory that was unmapped, or could not be watched, is likely to be like that next time.
constexpr int sightings_after_a_setback = -30;
// Smaller blocks are sent by copying.
constexpr std::size_t smallest_allocated_block = 4 * KiB;

// Write access also gives the process pages of its own, in place of shared ones that its next store would replace.
constexpr int full_access = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_READ | IBV_ACCESS_REMOTE_WRITE;
// By `Use`.
constexpr std::array<int, 4> least_access = {0, IBV_ACCESS_LOCAL_WRITE, IBV_ACCESS_REMOTE_READ, full_access};

Span span_of(Bytes memory) {
  const auto begin = reinterpret_cast<std::uintptr_t>(memory.data());
  return {begin, begin + memory.size()};
}

Span pages_of(Bytes memory) {
  const auto page = static_cast<std::size_t>(getpagesize());
  return {span_of(memory).begin / page * page, round_up(span_of(memory).end, page)};
}

std::uint64_t hash_of(const ibv_pd* domain, Span pages, Registrations::Use use) {
  std::uint64_t hash = reinterpret_cast<std::uintptr_t>(domain) + static_cast<unsigned>(use);
  for (const std::uint64_t word : {pages.begin, pages.end}) hash = ((hash ^ hash >> 32) + word) * 0x9e37'79b9'7f4a'7c15;
  return hash;
}

/// Under either variable, an older libibverbs hides whatever is registered from a forked child, even where the kernel
/// needs no such help. These pages are the application's, and may hold any part of its heap or stack.
void leave_to_children(Span span) {
  static const bool are_hidden = std::getenv("RDMAV_FORK_SAFE") != nullptr || std::getenv("IBV_FORK_SAFE") != nullptr;
  if (!are_hidden) return;
  const Span pages = pages_of({reinterpret_cast<const std::byte*>(span.begin), span.size()});
  madvise(reinterpret_cast<void*>(pages.begin), pages.size(), MADV_DOFORK);
}

}  // namespace

Registrations::Registrations(int ranks_on_host)
    : most_bytes_(std::min(lockable_bytes(),
                           static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize() / ranks_on_host) /
                  4),
      sightings_(std::size_t{1} << sighting_bits),
      may_start_monitor_(param::leave_pinned.get() != param::Wanted::no) {}

Registration Registrations::cached(ibv_pd* domain, Bytes memory, Use use) {
  const Span pages = pages_of(memory);
  if (memory.empty() || pages.size() > most_bytes_) return nullptr;
  Entry* entry = find(domain, pages);
  if (entry != nullptr && entry->is_watched) {
    if (!catch_up()) return nullptr;
    entry = find(domain, pages);
  }
  if (entry != nullptr) {
    entry->last_use = ++uses_;
    return entry->registration;
  }

  const std::uint64_t hash = hash_of(domain, pages, use);
  const std::size_t index = hash >> (64 - sighting_bits);
  Sighting& sighting = sightings_[index];
  if (const auto tag = static_cast<std::uint32_t>(hash >> 20); sighting.tag != tag) sighting = {tag, 0};
  sighting.count = std::min(sighting.count + 1, sightings_to_admit);
  if (sighting.count < sightings_to_admit) return nullptr;
  Registration registration = admit(domain, pages, is_in_allocated_block(memory), index);
  if (!registration) sighting.count = sightings_after_a_setback;
  return registration;
}

Registration Registrations::fresh(ibv_pd* domain, Bytes memory, Use use) {
  return enrol(domain, span_of(memory), least_access[static_cast<int>(use)]);
}

Registrations::Entry* Registrations::find(ibv_pd* domain, Span pages) {
  auto place = entries_.upper_bound({domain, pages.begin});
  if (place == entries_.begin() || (--place)->first.first != domain) return nullptr;
  return place->second.pages.contains(pages) ? &place->second : nullptr;
}

Registration Registrations::admit(ibv_pd* domain, Span pages, bool is_allocated, std::size_t sighting) {
  if (!is_allocated && !watch(pages)) return nullptr;
  auto inside = entries_.lower_bound({domain, pages.begin});
  while (inside != entries_.end() && inside->first.first == domain && pages.contains(inside->second.pages)) {
    inside = erase(inside);
  }
  while (entries_.size() >= most_entries || bytes_ + pages.size() > most_bytes_) {
    const auto oldest = std::ranges::min_element(entries_, {}, [](const auto& entry) { return entry.second.last_use; });
    erase(oldest);
  }
  Registration registration = enrol(domain, pages, full_access);
  if (!registration) return nullptr;
  entries_.emplace(std::pair(domain, pages.begin), Entry{pages, registration, !is_allocated, ++uses_, sighting});
  bytes_ += pages.size();
  return registration;
}

bool Registrations::watch(Span pages) {
  if (std::exchange(may_start_monitor_, false)) monitor_ = UnmapMonitor::start();
  if (!monitor_) return false;
  // Otherwise the news of what was here before would soon cost the new entry its place.
  take_changes();
  return monitor_->watch(pages);
}

/// Whether the watched entries that are left can be trusted.
bool Registrations::catch_up() {
  const bool is_up_to_date = monitor_->is_up_to_date();
  take_changes();
  return is_up_to_date;
}

void Registrations::take_changes() {
  monitor_->take_changes([this](Span changed) { forget(changed); });
}

void Registrations::forget(Span changed) {
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const Span pages = entry->second.pages;
    entry = pages.begin < changed.end && changed.begin < pages.end ? erase(entry) : std::next(entry);
  }
}

Registrations::Entries::iterator Registrations::erase(Entries::iterator entry) {
  sightings_[entry->second.sighting].count = sightings_after_a_setback;
  bytes_ -= entry->second.pages.size();
  return entries_.erase(entry);
}

Registration Registrations::enrol(ibv_pd* domain, Span span, int access) {
  const auto attempt = [&] { return verbs().reg_mr(domain, reinterpret_cast<void*>(span.begin), span.size(), access); };
  OwnedMemoryRegion region(attempt());
  if (!region && errno == ENOMEM && !entries_.empty()) {
    forget({0, UINTPTR_MAX});
    region.reset(attempt());
  }
  if (region) leave_to_children(span);
  return region;
}

void Registrations::note_allocated(Bytes block) {
  if (block.size() >= smallest_allocated_block) allocated_[span_of(block).begin] = span_of(block);
}

void Registrations::note_freed(const void* block) {
  const auto found = allocated_.find(reinterpret_cast<std::uintptr_t>(block));
  if (found == allocated_.end()) return;
  forget(found->second);
  allocated_.erase(found);
}

bool Registrations::is_in_allocated_block(Bytes memory) const {
  const auto after = allocated_.upper_bound(span_of(memory).begin);
  return after != allocated_.begin() && std::prev(after)->second.contains(span_of(memory));
}

}  // namespace halyard::btl::openib
