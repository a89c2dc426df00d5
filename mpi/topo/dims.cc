#include <algorithm>
#include <optional>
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

bool power_reaches(int base, std::size_t exponent, Count target) {
  Count power = 1;
  for (std::size_t done = 0; base > 1 && done < exponent && power < target; ++done) power *= base;
  return power >= target;
}

/// Searches the ways to write a number as so many falling factors for the one whose first and last lie closest. Of
/// equally close ones it keeps that whose last factor is largest, then the one before, and so on.
class Factoriser {
 public:
  Factoriser(int number, std::size_t factors) : divisors_(ascending_divisors(number)), trial_(factors) {
    search(number, number, 0);
  }

  const std::optional<std::vector<int>>& best() const { return best_; }

 private:
  static int spread(const std::vector<int>& factors) { return factors.front() - factors.back(); }

  static bool is_better(const std::vector<int>& factors, const std::vector<int>& other) {
    if (spread(factors) != spread(other)) return spread(factors) < spread(other);
    return std::lexicographical_compare(other.rbegin(), other.rend(), factors.rbegin(), factors.rend());
  }

  void search(int product, int limit, std::size_t position) {
    if (product == 1) {
      std::fill(trial_.begin() + static_cast<std::ptrdiff_t>(position), trial_.end(), 1);
      if (!best_ || is_better(trial_, *best_)) best_ = trial_;
      return;
    }
    for (const int factor : divisors_) {
      if (factor > limit) break;
      if (product % factor != 0 || !power_reaches(factor, trial_.size() - position, product)) continue;
      trial_[position] = factor;
      // The last factor is at most the geometric mean of those still to come.
      const int least_last = best_ ? trial_.front() - spread(*best_) : 1;
      if (!power_reaches(least_last, trial_.size() - position - 1, Count{product / factor} + 1)) {
        search(product / factor, factor, position + 1);
      }
    }
  }

  std::vector<int> divisors_;
  std::vector<int> trial_;
  std::optional<std::vector<int>> best_;
};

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
  const Factoriser factoriser(rest, std::count(dims.begin(), dims.end(), 0));
  if (!factoriser.best()) {
    throw MpiError(MPI_ERR_DIMS, "the dimensions are all given, and make {} nodes, not {}", nnodes / rest, nnodes);
  }
  auto factor = factoriser.best()->begin();
  for (int& length : dims) {
    if (length == 0) length = *factor++;
  }
}

}  // namespace halyard::mpi
