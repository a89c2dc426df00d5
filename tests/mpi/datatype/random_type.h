#pragma once

#include <mpi.h>

#include <bit>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace halyard::test {

/// A type map written out in full, with its bounds worked out by the standard's definitions.
struct NaiveMap {
  struct Entry {
    MPI_Aint offset;
    MPI_Aint size;
  };

  std::vector<Entry> entries;
  MPI_Aint lower = 0;
  MPI_Aint upper = 0;
  MPI_Aint alignment = 1;
  bool is_resized = false;

  MPI_Aint extent() const { return upper - lower; }
  /// Of each byte of one element, in stream order.
  std::vector<MPI_Aint> byte_offsets(std::endian order = std::endian::native) const;
};

/// The byte order of what MPI_Pack writes, which in a job of unlike hosts need not be this host's.
std::endian packed_order();

/// A committed datatype made by random nested constructors. It holds from 1 to a few thousand bytes, and no byte occurs
/// twice, in any number of elements. Its offsets and its extent may be negative. The same seed gives the same datatype.
class RandomType {
 public:
  explicit RandomType(std::mt19937_64& random);
  RandomType(const RandomType&) = delete;
  RandomType& operator=(const RandomType&) = delete;
  ~RandomType() { MPI_Type_free(&handle_); }

  MPI_Datatype handle() const { return handle_; }
  const NaiveMap& map() const { return map_; }
  /// Of each byte of one element, in stream order.
  const std::vector<MPI_Aint>& offsets() const { return offsets_; }
  MPI_Aint extent() const { return map_.extent(); }
  const std::string& description() const { return description_; }

  /// Where some elements lie in an array of `size` bytes, when MPI is given the address of byte `origin`.
  struct Placement {
    std::size_t size;
    std::size_t origin;
    std::vector<std::size_t> stream;  ///< The index in the array of each byte of the message, written in `order`.
  };
  Placement place(int count, std::endian order = packed_order()) const;

 private:
  MPI_Datatype handle_;
  NaiveMap map_;
  std::vector<MPI_Aint> offsets_;
  std::string description_;
};

}  // namespace halyard::test
