#include "tests/mpi/datatype/random_type.h"

#include <algorithm>
#include <numeric>

namespace halyard::test {
namespace {

constexpr std::size_t most_entries = 400;

struct Built {
  MPI_Datatype handle;
  NaiveMap map;
  std::string text;
};

/// Collects copies of older type maps.
class Copies {
 public:
  void add(const NaiveMap& old, MPI_Aint offset, int count = 1) {
    for (int index = 0; index < count; ++index, offset += old.extent()) {
      for (const auto& entry : old.entries) map_.entries.push_back({offset + entry.offset, entry.size});
      lowers_[old.is_resized].push_back(offset + old.lower);
      uppers_[old.is_resized].push_back(offset + old.upper);
      map_.alignment = std::max(map_.alignment, old.alignment);
    }
  }

  NaiveMap finish() {
    if (map_.entries.empty()) return map_;
    const bool is_resized = map_.is_resized = !lowers_[1].empty();
    map_.lower = *std::min_element(lowers_[is_resized].begin(), lowers_[is_resized].end());
    map_.upper = *std::max_element(uppers_[is_resized].begin(), uppers_[is_resized].end());
    while (!is_resized && map_.extent() % map_.alignment != 0) ++map_.upper;
    return map_;
  }

 private:
  NaiveMap map_;
  std::vector<MPI_Aint> lowers_[2];
  std::vector<MPI_Aint> uppers_[2];
};

NaiveMap resized(NaiveMap map, MPI_Aint lower, MPI_Aint extent) {
  map.lower = lower;
  map.upper = lower + extent;
  map.is_resized = true;
  return map;
}

/// The elements of a three-dimensional array that `is_chosen` likes, given a dimension and an index in it.
template <class Choice>
NaiveMap part_of_array(const NaiveMap& old, const int sizes[3], int order, Choice is_chosen) {
  Copies copies;
  const int total = sizes[0] * sizes[1] * sizes[2];
  for (int element = 0; element < total; ++element) {
    bool chosen = true;
    for (int step = 0, rest = element; step < 3; ++step) {
      const int dimension = order == MPI_ORDER_C ? 2 - step : step;
      chosen = chosen && is_chosen(dimension, rest % sizes[dimension]);
      rest /= sizes[dimension];
    }
    if (chosen) copies.add(old, element * old.extent());
  }
  return resized(copies.finish(), 0, total * old.extent());
}

bool is_usable(const NaiveMap& map) {
  const MPI_Aint period = std::abs(map.extent());
  if (map.entries.empty() || map.entries.size() > most_entries || period == 0 || period > 20'000) return false;
  std::vector<bool> taken(period);
  for (const MPI_Aint offset : map.byte_offsets()) {
    auto byte = taken[(offset % period + period) % period];
    if (byte) return false;
    byte = true;
  }
  return true;
}

template <class Number>
std::string list(const Number* values, std::size_t count) {
  std::string text = "{";
  for (std::size_t index = 0; index < count; ++index) text += std::to_string(values[index]) + " ";
  return text + "} ";
}

std::string list(std::initializer_list<MPI_Aint> values) { return list(values.begin(), values.size()); }

class Builder {
 public:
  explicit Builder(std::mt19937_64& random) : random_(random) {}
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder() {
    for (MPI_Datatype& handle : made_) MPI_Type_free(&handle);
  }

  int between(int low, int high) { return low + static_cast<int>(random_() % (high - low + 1)); }

  Built build(int depth) {
    if (depth == 0) return basic();
    const Built old = build(depth - 1);
    for (;;) {
      Built built = derive(old, depth);
      made_.push_back(built.handle);
      if (is_usable(built.map)) return built;
    }
  }

 private:
  Built basic() {
    const Built choices[] = {
        {MPI_CHAR, {{{0, 1}}, 0, 1, 1}, "char"},
        {MPI_SHORT, {{{0, 2}}, 0, 2, 2}, "short"},
        {MPI_INT, {{{0, 4}}, 0, 4, 4}, "int"},
        {MPI_DOUBLE, {{{0, 8}}, 0, 8, 8}, "double"},
        {MPI_C_DOUBLE_COMPLEX, {{{0, 16}}, 0, 16, 8}, "complex"},
        {MPI_DOUBLE_INT, {{{0, 8}, {8, 4}}, 0, 16, 8}, "double_int"},
        {MPI_SHORT_INT, {{{0, 2}, {4, 4}}, 0, 8, 4}, "short_int"},
    };
    return choices[between(0, std::size(choices) - 1)];
  }

  int some() { return between(0, 3) == 0 ? between(1, 40) : between(1, 4); }
  int gap() { return between(0, 1) == 0 ? 0 : between(1, 5); }

  Built derive(const Built& old, int depth) {
    switch (between(0, 9)) {
      case 0:
        return contiguous(old);
      case 1:
      case 2:
        return vector(old);
      case 3:
      case 4:
        return indexed(old);
      case 5:
        return subarray(old);
      case 6:
        return darray(old);
      case 7:
        return resize(old);
      default:
        return structure(old, depth);
    }
  }

  Built contiguous(const Built& old) {
    const int count = some();
    Copies copies;
    copies.add(old.map, 0, count);
    Built built{{}, copies.finish(), "contiguous(" + list({count}) + old.text + ")"};
    MPI_Type_contiguous(count, old.handle, &built.handle);
    return built;
  }

  Built vector(const Built& old) {
    const int count = some();
    const int length = between(0, 1) == 0 ? 1 : between(1, 9);
    const int sign = between(0, 4) == 0 ? -1 : 1;
    const int stride = sign * (length + gap());
    const bool in_bytes = between(0, 1) == 0;
    const MPI_Aint bytes = stride * old.map.extent() + (in_bytes ? sign * gap() : 0);
    Copies copies;
    for (int index = 0; index < count; ++index) copies.add(old.map, index * bytes, length);
    Built built{{}, copies.finish(), "hvector(" + list({count, length, bytes}) + old.text + ")"};
    if (in_bytes) {
      MPI_Type_create_hvector(count, length, bytes, old.handle, &built.handle);
    } else {
      MPI_Type_vector(count, length, stride, old.handle, &built.handle);
    }
    return built;
  }

  Built indexed(const Built& old) {
    const int count = some();
    const bool same_lengths = between(0, 1) == 0;
    const int longest = between(0, 2) == 0 ? 12 : 3;
    std::vector<int> lengths(count, between(1, longest));
    std::vector<int> starts(count);
    std::vector<MPI_Aint> bytes(count);
    int next = between(-4, 4);
    for (const int block : order_of(count)) {
      if (!same_lengths) lengths[block] = between(0, longest);
      starts[block] = next;
      bytes[block] = next * old.map.extent();
      next += lengths[block] + gap();
    }
    Copies copies;
    for (int block = 0; block < count; ++block) copies.add(old.map, bytes[block], lengths[block]);
    Built built{{}, copies.finish(), "indexed(" + list(lengths.data(), count) + list(starts.data(), count)};
    built.text += old.text + ")";
    const bool in_bytes = between(0, 1) == 0;
    if (same_lengths && in_bytes) {
      MPI_Type_create_hindexed_block(count, lengths[0], bytes.data(), old.handle, &built.handle);
    } else if (same_lengths) {
      MPI_Type_create_indexed_block(count, lengths[0], starts.data(), old.handle, &built.handle);
    } else if (in_bytes) {
      MPI_Type_create_hindexed(count, lengths.data(), bytes.data(), old.handle, &built.handle);
    } else {
      MPI_Type_indexed(count, lengths.data(), starts.data(), old.handle, &built.handle);
    }
    return built;
  }

  Built structure(const Built& old, int depth) {
    const int count = between(1, 5);
    std::vector<Built> members{old};
    while (std::ssize(members) < count) members.push_back(build(between(0, 1) == 0 ? 0 : between(0, depth - 1)));
    std::vector<int> lengths(count);
    std::vector<MPI_Aint> starts(count);
    MPI_Aint next = between(-8, 8);
    for (const int member : order_of(count)) {
      lengths[member] = between(0, 3);
      starts[member] = next - members[member].map.lower;
      next += lengths[member] * members[member].map.extent() + gap();
    }
    Copies copies;
    std::vector<MPI_Datatype> types;
    std::string text = "struct(" + list(lengths.data(), count) + list(starts.data(), count);
    for (int member = 0; member < count; ++member) {
      copies.add(members[member].map, starts[member], lengths[member]);
      types.push_back(members[member].handle);
      text += members[member].text + " ";
    }
    Built built{{}, copies.finish(), text + ")"};
    MPI_Type_create_struct(count, lengths.data(), starts.data(), types.data(), &built.handle);
    return built;
  }

  Built subarray(const Built& old) {
    int sizes[3];
    int parts[3];
    int starts[3];
    for (int dimension = 0; dimension < 3; ++dimension) {
      sizes[dimension] = between(1, 7);
      parts[dimension] = between(1, sizes[dimension]);
      starts[dimension] = between(0, sizes[dimension] - parts[dimension]);
    }
    const int order = any_order();
    const auto is_chosen = [&](int dimension, int index) {
      return index >= starts[dimension] && index < starts[dimension] + parts[dimension];
    };
    Built built{{}, part_of_array(old.map, sizes, order, is_chosen), "subarray("};
    built.text += list(sizes, 3) + list(parts, 3) + list(starts, 3) + list({order}) + old.text + ")";
    MPI_Type_create_subarray(3, sizes, parts, starts, order, old.handle, &built.handle);
    return built;
  }

  Built darray(const Built& old) {
    int sizes[3];
    int grid[3];
    int ways[3];
    int arguments[3];
    int blocks[3];
    int place[3];
    for (int axis = 0; axis < 3; ++axis) {
      sizes[axis] = between(1, 9);
      ways[axis] = between(MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_CYCLIC);
      grid[axis] = ways[axis] == MPI_DISTRIBUTE_NONE ? 1 : between(1, 3);
      place[axis] = between(0, grid[axis] - 1);
      const int extra = between(0, 2);
      blocks[axis] = extra + (ways[axis] == MPI_DISTRIBUTE_CYCLIC ? 1 : (sizes[axis] + grid[axis] - 1) / grid[axis]);
      arguments[axis] = extra == 0 ? MPI_DISTRIBUTE_DFLT_DARG : blocks[axis];
    }
    const int order = any_order();
    const int rank = (place[0] * grid[1] + place[1]) * grid[2] + place[2];
    const auto is_chosen = [&](int axis, int index) { return index / blocks[axis] % grid[axis] == place[axis]; };
    Built built{{}, part_of_array(old.map, sizes, order, is_chosen), "darray("};
    built.text += list(sizes, 3) + list(blocks, 3) + list(grid, 3) + list({rank, order}) + old.text + ")";
    MPI_Type_create_darray(grid[0] * grid[1] * grid[2], rank, 3, sizes, ways, arguments, grid, order, old.handle,
                           &built.handle);
    return built;
  }

  Built resize(const Built& old) {
    const MPI_Aint lower = old.map.lower - gap();
    const MPI_Aint length = between(0, 2) == 0 ? between(1, 64) : old.map.extent() + gap();
    const MPI_Aint extent = between(0, 5) == 0 ? -length : length;
    Built built{{}, resized(old.map, lower, extent), "resized(" + list({lower, extent}) + old.text + ")"};
    MPI_Type_create_resized(old.handle, lower, extent, &built.handle);
    return built;
  }

  int any_order() { return between(0, 1) == 0 ? MPI_ORDER_C : MPI_ORDER_FORTRAN; }

  /// The order in which blocks lie in memory: mostly that of the stream.
  std::vector<int> order_of(int count) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    if (between(0, 2) == 0) std::shuffle(order.begin(), order.end(), random_);
    return order;
  }

  std::mt19937_64& random_;
  std::vector<MPI_Datatype> made_;
};

}  // namespace

std::endian packed_order() {
  const short one = 1;
  char packed[2];
  int position = 0;
  MPI_Pack(&one, 1, MPI_SHORT, packed, sizeof packed, &position, MPI_COMM_WORLD);
  return packed[0] == 1 ? std::endian::little : std::endian::big;
}

std::vector<MPI_Aint> NaiveMap::byte_offsets(std::endian order) const {
  std::vector<MPI_Aint> offsets;
  for (const auto& [offset, size] : entries) {
    // The one entry of more than 8 bytes is a complex number, which is two words.
    const MPI_Aint turn = order == std::endian::native ? 0 : std::min<MPI_Aint>(size, 8) - 1;
    for (MPI_Aint byte = 0; byte < size; ++byte) offsets.push_back(offset + (byte ^ turn));
  }
  return offsets;
}

RandomType::RandomType(std::mt19937_64& random) {
  Builder builder(random);
  const Built built = builder.build(builder.between(1, 4));
  map_ = built.map;
  offsets_ = map_.byte_offsets();
  description_ = built.text;
  MPI_Type_dup(built.handle, &handle_);
  MPI_Type_commit(&handle_);
}

RandomType::Placement RandomType::place(int count, std::endian order) const {
  const auto [lowest, highest] = std::minmax_element(offsets_.begin(), offsets_.end());
  const MPI_Aint last = std::max(count - 1, 0) * extent();
  const MPI_Aint origin = std::max<MPI_Aint>(0, -(*lowest + std::min<MPI_Aint>(last, 0)));
  const MPI_Aint end = std::max<MPI_Aint>(0, *highest + std::max<MPI_Aint>(last, 0)) + 1;
  Placement placement{static_cast<std::size_t>(origin + end), static_cast<std::size_t>(origin), {}};
  placement.stream.reserve(count * offsets_.size());
  const std::vector<MPI_Aint> offsets = map_.byte_offsets(order);
  for (int element = 0; element < count; ++element) {
    for (const MPI_Aint offset : offsets) placement.stream.push_back(origin + element * extent() + offset);
  }
  return placement;
}

}  // namespace halyard::test
