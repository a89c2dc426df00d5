#include "transport/btl/openib/unmap_monitor.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <cinttypes>
#include <cstdio>
#include <optional>

namespace halyard::btl::openib {
namespace {

std::atomic<int> open_descriptor = -1;

/// A child that kept the descriptor would keep the watch alive, with nobody to read it once the monitor has gone.
void close_descriptor() {
  if (const int descriptor = open_descriptor.exchange(-1); descriptor >= 0) ::close(descriptor);
}

std::size_t page_size() { return static_cast<std::size_t>(getpagesize()); }

/// The mappings that hold `pages`, if they are all private and anonymous.
std::optional<Span> anonymous_mappings_of(Span pages) {
  const Owned<FILE, fclose> maps(std::fopen("/proc/self/maps", "re"));
  if (!maps) return std::nullopt;
  Span found;
  Span mapping;
  std::array<char, 5> permissions{};
  unsigned long inode = 0;
  while (std::fscanf(maps.get(), "%" SCNxPTR "-%" SCNxPTR " %4s %*s %*s %lu%*[^\n]", &mapping.begin, &mapping.end,
                     permissions.data(), &inode) == 4) {
    if (mapping.end <= pages.begin) continue;
    if (found.end == 0) found = {mapping.begin, mapping.begin};
    if (mapping.begin != found.end || permissions[3] != 'p' || inode != 0) break;
    found.end = mapping.end;
    if (found.contains(pages)) return found;
  }
  return std::nullopt;
}

}  // namespace

std::unique_ptr<UnmapMonitor> UnmapMonitor::start() {
  if (open_descriptor >= 0) return nullptr;
  Descriptor events(static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | UFFD_USER_MODE_ONLY)));
  uffdio_api api{.api = UFFD_API,
                 .features = UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMOVE | UFFD_FEATURE_EVENT_REMAP,
                 .ioctls = 0};
  if (!events || ioctl(events.get(), UFFDIO_API, &api) != 0) return nullptr;
  static const bool closes_in_children = pthread_atfork(nullptr, nullptr, close_descriptor) == 0;
  if (!closes_in_children) return nullptr;
  auto monitor = std::make_unique<UnmapMonitor>(std::move(events));
  return monitor->is_up_to_date() ? std::move(monitor) : nullptr;
}

UnmapMonitor::UnmapMonitor(Descriptor events)
    : descriptor_(events.get()),
      probe_page_(mmap(nullptr, page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
  thread_.start("halyard-unmaps", [this] { serve(); });
  open_descriptor = events.release();
  const auto page = reinterpret_cast<std::uintptr_t>(probe_page_.get());
  enrol({page, page + page_size()});
}

void UnmapMonitor::Unmap::operator()(void* page) const { munmap(page, page_size()); }

/// The events come with any mode. This one causes no faults, as long as no page is ever protected.
bool UnmapMonitor::enrol(Span pages) const {
  uffdio_register request{.range = {pages.begin, pages.size()}, .mode = UFFDIO_REGISTER_MODE_WP, .ioctls = 0};
  return ioctl(descriptor_, UFFDIO_REGISTER, &request) == 0;
}

bool UnmapMonitor::watch(Span pages) const {
  // Watching a part would split the mapping, and mremap refuses to span two.
  const std::optional<Span> mappings = anonymous_mappings_of(pages);
  return mappings && enrol(*mappings);
}

bool UnmapMonitor::is_up_to_date() const {
  // The kernel refuses this request, which changes nothing, from before a change until its event has been read.
  uffdio_writeprotect probe{.range = {reinterpret_cast<std::uintptr_t>(probe_page_.get()), page_size()},
                            .mode = UFFDIO_WRITEPROTECT_MODE_DONTWAKE};
  return ioctl(descriptor_, UFFDIO_WRITEPROTECT, &probe) == 0 && !is_reading_;
}

void UnmapMonitor::take_changes(FunctionRef<void(Span)> visit) {
  for (; taken_ != noted_; ++taken_) visit(changes_[taken_ % changes_.size()]);
  if (has_overflowed_.exchange(false)) visit({0, UINTPTR_MAX});
}

void UnmapMonitor::note(Span change) {
  if (noted_ - taken_ == changes_.size()) {
    has_overflowed_ = true;
    return;
  }
  changes_[noted_ % changes_.size()] = change;
  ++noted_;
}

void UnmapMonitor::serve() {
  std::array<pollfd, 2> watched = {{{descriptor_, POLLIN, 0}, {thread_.bell().descriptor(), POLLIN, 0}}};
  while (!thread_.is_ending()) {
    ::poll(watched.data(), watched.size(), -1);
    is_reading_ = true;
    for (uffd_msg message{}; read(descriptor_, &message, sizeof message) == sizeof message;) {
      const auto& moved = message.arg.remap;
      const auto& removed = message.arg.remove;
      note(message.event == UFFD_EVENT_REMAP ? Span{moved.from, moved.from + moved.len}
                                             : Span{removed.start, removed.end});
    }
    is_reading_ = false;
  }
  // That ends the watch. It cannot wait, as this thread's own stack may be watched and is about to be given up.
  close_descriptor();
}

}  // namespace halyard::btl::openib
