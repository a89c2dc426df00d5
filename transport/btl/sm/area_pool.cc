#include "transport/btl/sm/area_pool.h"

#include <algorithm>

namespace halyard::btl::sm {
namespace {

const Param<int> most_areas{{
    .name = "btl_sm_max_areas",
    .help = "How many of a rank's communicators may have an area of shared memory for their collectives at one time. "
            "An area takes up to 529 KiB for each rank. The other communicators use messages",
    .default_value = 64,
    .range = {0, 4096},
    .level = 5,
}};

constexpr int most_idle_mappings = 16;

}  // namespace

AreaPool::AreaPool(Segment& segment, int local_rank) : segment_(segment), local_rank_(local_rank) { current = this; }

bool AreaPool::is_full() const {
  const auto is_joined = [](const auto& entry) { return entry.second.is_joined(); };
  return std::count_if(places_.begin(), places_.end(), is_joined) >= most_areas.get();
}

Offset AreaPool::make(int members) {
  if (is_full()) return 0;
  for (const auto& [offset, place] : places_) {
    if (place.is_own && place.members == members && place.head().is_vacant.exchange(false)) return offset;
  }
  const Offset offset = segment_.reserve(AreaHead::memory_size(members));
  Place* const place = offset != 0 ? map(offset, members, true) : nullptr;
  if (place == nullptr) return 0;
  place->head().first_call = Area::step_limit;
  return offset;
}

std::unique_ptr<Area> AreaPool::join(Offset offset, int members, int rank, int remark) {
  const auto found = places_.find(offset);
  const bool is_own = found != places_.end() && found->second.is_own;
  if (offset == 0 || (!is_own && is_full())) return nullptr;
  const Place* const place = found != places_.end() ? &found->second : map(offset, members, false);
  if (place == nullptr) return nullptr;
  return std::make_unique<Area>(segment_, place->memory, members, rank, local_rank_, remark);
}

AreaPool::Place* AreaPool::map(Offset offset, int members, bool is_own) {
  const auto is_idle = [](const auto& entry) { return !entry.second.is_own && !entry.second.is_joined(); };
  if (std::count_if(places_.begin(), places_.end(), is_idle) >= most_idle_mappings) std::erase_if(places_, is_idle);
  Mapping memory = segment_.map(offset, AreaHead::memory_size(members));
  if (!memory) return nullptr;
  return &(places_[offset] = {std::make_shared<Mapping>(std::move(memory)), members, is_own});
}

}  // namespace halyard::btl::sm
