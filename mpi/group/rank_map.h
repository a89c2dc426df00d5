#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace halyard::mpi {

/// A number for each rank. Evenly spaced numbers, equal ones included, take constant memory; copies share the rest.
class RankMap {
 public:
  RankMap() = default;
  RankMap(std::uint32_t first, std::uint32_t step) : first_(first), step_(step) {}
  explicit RankMap(std::span<const std::uint32_t> values);

  std::uint32_t operator[](int rank) const {
    if (table_) [[unlikely]]
      return table_[rank];
    return first_ + step_ * static_cast<std::uint32_t>(rank);
  }
  bool is_evenly_spaced() const { return !table_; }

 private:
  std::uint32_t first_ = 0;
  std::uint32_t step_ = 0;  ///< Wraps round for falling numbers.
  std::shared_ptr<std::uint32_t[]> table_;
};

}  // namespace halyard::mpi
