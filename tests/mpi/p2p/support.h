#pragma once

#include <cstdint>
#include <cstdlib>
#include <vector>

#include "tests/mpi/harness.h"

namespace halyard::test {

using Message = std::vector<unsigned char>;

inline unsigned char pattern_byte(std::uint64_t seed, std::size_t index) {
  return static_cast<unsigned char>(((seed << 32U) + index + 1) * 0x9e3779b97f4a7c15U >> 56U);
}

inline Message pattern(std::uint64_t seed, std::size_t size) {
  Message bytes(size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = pattern_byte(seed, i);
  return bytes;
}

/// Neighbours round a ring, so that a test works at any number of ranks.
inline int right() { return (rank_in() + 1) % size_of(); }
inline int left() { return (rank_in() + size_of() - 1) % size_of(); }

/// One size for each protocol under the default limits.
inline const std::vector<int> telling_sizes = {0, 1, 40, 41, 3000, 30'001, 70'000, 1'000'003};

inline int count_of(const MPI_Status& status, MPI_Datatype type = MPI_BYTE) {
  int count = 0;
  MPI_Get_count(&status, type, &count);
  return count;
}

inline bool is_complete(MPI_Request request) {
  int flag = 0;
  MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
  return flag != 0;
}

/// A number that the test's runner passes in the environment.
inline int setting(const char* name, int otherwise) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::atoi(text) : otherwise;
}

}  // namespace halyard::test
