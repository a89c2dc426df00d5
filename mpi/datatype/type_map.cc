#include "mpi/datatype/type_map.h"

#include <algorithm>

#include "mpi/api/mpi_error.h"

namespace halyard::mpi {
namespace {

using Wide = __int128;

Count fit(Wide value, const char* what) {
  if (value != static_cast<Count>(value)) {
    throw MpiError(MPI_ERR_VALUE_TOO_LARGE, "the new datatype's {} would be about {:.3g} bytes, which exceeds 64 bits",
                   what, static_cast<double>(value));
  }
  return static_cast<Count>(value);
}

Bounds checked_bounds(Wide lower, Wide upper) {
  fit(upper - lower, "extent");
  return {fit(lower, "lower bound"), fit(upper, "upper bound")};
}

/// Widens `all` to take in every copy of a member that has these bounds.
void include(std::optional<Bounds>& all, const Bounds& one, const Member& member) {
  const Wide last = Wide{member.count - 1} * member.stride;
  const Wide lower = Wide{member.offset} + one.lower + std::min<Wide>(last, 0);
  const Wide upper = Wide{member.offset} + one.upper + std::max<Wide>(last, 0);
  all = all ? checked_bounds(std::min<Wide>(all->lower, lower), std::max<Wide>(all->upper, upper))
            : checked_bounds(lower, upper);
}

Bounds padded(const Bounds& bounds, Count alignment) {
  const Count excess = (bounds.upper - bounds.lower) % alignment;
  return excess == 0 ? bounds : checked_bounds(bounds.lower, Wide{bounds.upper} + alignment - excess);
}

void set_bounds(TypeMap& joined, std::span<const Member> members) {
  std::optional<Bounds> resized;
  std::optional<Bounds> natural;
  std::optional<Bounds> data;
  for (const Member& member : members) {
    const TypeMap& map = *member.map;
    if (member.count == 0) continue;
    if (map.is_resized) include(resized, map.bounds, member);
    if (map.size() == 0) continue;
    if (!map.is_resized) include(natural, map.bounds, member);
    include(data, map.true_bounds, member);
    joined.alignment = std::max(joined.alignment, map.alignment);
  }
  joined.is_resized = resized.has_value();
  joined.bounds = resized ? *resized : padded(natural.value_or(Bounds{}), joined.alignment);
  joined.true_bounds = data.value_or(Bounds{});
}

void set_contents(TypeMap& joined, std::span<const Member> members) {
  std::vector<layout::Block> blocks;
  std::vector<layout::Signature> signatures;
  blocks.reserve(members.size());
  Count size = 0;
  for (const auto& [map, count, stride, offset] : members) {
    if (count == 0 || map->size() == 0) continue;
    size = fit(size + Wide{count} * map->size(), "size");
    joined.operand = blocks.empty() || joined.operand == map->operand ? map->operand : std::nullopt;
    blocks.push_back({&map->piece, count, stride, offset});
    signatures.push_back(map->signature.times(count));
  }
  joined.piece = layout::join(blocks);
  joined.signature = layout::Signature::join(signatures);
}

}  // namespace

TypeMap basic_map(layout::Basic basic) {
  const Count size = layout::size_of(basic);
  return {{0, size}, layout::Signature(basic),    {0, size},     {0, size},
          false,     layout::alignment_of(basic), Operand{basic}};
}

TypeMap join(std::span<const Member> members) {
  TypeMap joined;
  // First, since it proves that the offsets fit.
  set_bounds(joined, members);
  set_contents(joined, members);
  return joined;
}

TypeMap repeat(const TypeMap& map, Count count, Count stride, Count offset) {
  const Member member{&map, count, stride, offset};
  return join({&member, 1});
}

TypeMap resize(TypeMap map, Count lower_bound, Count extent) {
  map.bounds = checked_bounds(lower_bound, Wide{lower_bound} + extent);
  map.is_resized = true;
  return map;
}

Count extents(const TypeMap& map, Count count) { return fit(Wide{count} * map.extent(), "extent"); }

}  // namespace halyard::mpi
