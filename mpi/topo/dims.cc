#include <algorithm>
#include <vector>

#include "mpi/api/arguments.h"
#include "mpi/api/topo.h"

namespace halyard::mpi {
namespace {

std::vector<int> ascending_divisors(int number) {
  std::vector<int> divisors;
  for (int divisor = 1; divisor <= number / divisor; ++divisor) {
    if (number % divisor != 0) continue;
    divisors.push_back(divisor);
    if (divisor != number / divisor) divisors.push_back(number / divisor);
  }
  std::sort(divisors.begin(), divisors.end());
  return divisors;
}

bool power_reaches(int base, std::size_t exponent, int target) {
  Count power = 1;
  for (std::size_t done = 0; base > 1 && done < exponent && power < target; ++done) power *= base;
  return power >= target;
}

/// Writes `product` as falling factors of at most `limit`: the first as small as can be, then the second, and so on.
/// False if there are none.
bool factorise(int product, int limit, const std::vector<int>& divisors, std::span<int> factors) {
  if (product == 1) {
    std::fill(factors.begin(), factors.end(), 1);
    return true;
  }
  for (const int factor : divisors) {
    if (factor > limit) break;
    if (product % factor != 0 || !power_reaches(factor, factors.size(), product)) continue;
    factors.front() = factor;
    if (factorise(product / factor, factor, divisors, factors.subspan(1))) return true;
  }
  return false;
}

}  // namespace

void dims_create(int nnodes, int ndims, std::span<int> dims) {
  not_negative(ndims, "ndims", MPI_ERR_DIMS);
  if (nnodes <= 0) throw MpiError(MPI_ERR_ARG, "nnodes is {}, but must be positive", nnodes);
  int rest = nnodes;
  for (std::size_t index = 0; index < dims.size(); ++index) {
    if (dims[index] == 0) continue;
    if (dims[index] < 0 || rest % dims[index] != 0) {
      throw MpiError(MPI_ERR_DIMS, "dims[{}] is {}, but must be 0 or divide {}", index, dims[index], rest);
    }
    rest /= dims[index];
  }
  std::vector<int> factors(std::count(dims.begin(), dims.end(), 0));
  if (!factorise(rest, rest, ascending_divisors(rest), factors)) {
    throw MpiError(MPI_ERR_DIMS, "the dimensions are all given, and make {} nodes, not {}", nnodes / rest, nnodes);
  }
  auto factor = factors.begin();
  for (int& length : dims) {
    if (length == 0) length = *factor++;
  }
}

}  // namespace halyard::mpi
