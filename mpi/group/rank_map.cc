#include "mpi/group/rank_map.h"

#include <algorithm>

namespace halyard::mpi {

RankMap::RankMap(std::span<const std::uint32_t> values)
    : first_(values.empty() ? 0 : values[0]), step_(values.size() < 2 ? 0 : values[1] - values[0]) {
  const auto is_uneven = [&](std::uint32_t before, std::uint32_t after) { return after - before != step_; };
  if (std::adjacent_find(values.begin(), values.end(), is_uneven) == values.end()) return;
  table_.reset(new std::uint32_t[values.size()]);
  std::copy(values.begin(), values.end(), table_.get());
}

}  // namespace halyard::mpi
