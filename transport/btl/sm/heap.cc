#include "transport/btl/sm/heap.h"

#include <bit>

namespace halyard::btl::sm {
namespace {

// Smaller buffers go through the rings anyway.
constexpr std::size_t smallest_block = 64 * KiB;
// A quarter of the mappings that Linux allows a process by default.
constexpr std::size_t most_blocks = 16384;
constexpr std::size_t view_unit = 4 * MiB;

std::size_t size_of(const Mapping& mapping) { return mapping.get_deleter().size; }

/// Places come in few sizes, so that vacant ones get used again. Only touched pages take memory.
std::size_t place_size(std::size_t size) { return std::bit_ceil(size); }

std::size_t physical_memory() { return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * Segment::page_size(); }

}  // namespace

Heap::~Heap() {
  for (auto& [address, block] : blocks_) static_cast<void>(block.mapping.release());
}

void* Heap::allocate(std::size_t size) {
  // A sparse file would grant any size, where malloc knows to refuse.
  if (size < smallest_block || blocks_.size() >= most_blocks || size > physical_memory()) return nullptr;
  auto place = vacant_by_size_.find(place_size(size));
  if (place == vacant_by_size_.end()) {
    const Offset offset = segment_.reserve(place_size(size));
    if (offset == 0) return nullptr;
    place = vacant_by_size_.emplace(place_size(size), offset);
  }
  Mapping mapping = segment_.map(place->second, size);
  std::byte* const address = mapping.get();
  if (address == nullptr) return nullptr;
  blocks_.emplace(address, Block{std::move(mapping), place->second});
  vacant_by_size_.erase(place);
  return address;
}

bool Heap::deallocate(void* address) {
  const auto found = blocks_.find(static_cast<std::byte*>(address));
  if (found == blocks_.end()) return false;
  const std::size_t size = place_size(size_of(found->second.mapping));
  segment_.discard(found->second.offset, size);
  vacant_by_size_.emplace(size, found->second.offset);
  blocks_.erase(found);
  return true;
}

Offset Heap::offset_of(Bytes bytes) const {
  auto found = blocks_.upper_bound(bytes.data());
  if (found == blocks_.begin()) return 0;
  const auto& [start, block] = *--found;
  const std::size_t within = reinterpret_cast<std::uintptr_t>(bytes.data()) - reinterpret_cast<std::uintptr_t>(start);
  return within + bytes.size() <= size_of(block.mapping) ? block.offset + within : 0;
}

std::byte* Heap::view(Offset offset, std::size_t size) {
  const auto covers = [&](const auto& view) { return offset + size <= view.first + size_of(view.second); };
  auto found = views_.upper_bound(offset);
  if (found == views_.begin() || !covers(*--found)) {
    const Offset start = offset / view_unit * view_unit;
    const Offset end = round_up(offset + size, view_unit);
    Mapping mapping = segment_.map(start, end - start);
    if (!mapping) return nullptr;
    std::erase_if(views_,
                  [&](const auto& view) { return view.first >= start && view.first + size_of(view.second) <= end; });
    found = views_.emplace(start, std::move(mapping)).first;
  }
  return found->second.get() + (offset - found->first);
}

}  // namespace halyard::btl::sm
