#include "tests/mpi/coll_shared/trial.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <list>

namespace halyard::test {
namespace {

constexpr std::uint32_t untouched = 0x5a5a5a5a;
// In words. It is more than a seat's ring holds.
constexpr double longest_buffer = 180'000;

/// Multiplies the matrices (a b; 0 1) of 16-bit numbers, which is associative and does not commute.
std::uint32_t product(std::uint32_t left, std::uint32_t right) {
  const std::uint32_t scale = left >> 16U;
  return (scale * (right >> 16U)) << 16U | ((scale * right + left) & 0xffffU);
}

MPI_Op product_op() {
  static MPI_Op op = [] {
    const auto apply = [](void* in, void* inout, int* count, MPI_Datatype* type) {
      const int stride = *type == MPI_UINT32_T ? 1 : 2;
      auto* const rights = static_cast<std::uint32_t*>(inout);
      for (int at = 0; at < *count * stride; at += stride)
        rights[at] = product(static_cast<std::uint32_t*>(in)[at], rights[at]);
    };
    MPI_Op made = MPI_OP_NULL;
    MPI_Op_create(apply, 0, &made);
    return made;
  }();
  return op;
}

std::vector<int> offsets_of(std::vector<int> starts, int stride) {
  for (int& start : starts) start *= stride * static_cast<int>(sizeof(std::uint32_t));
  return starts;
}

}  // namespace

void Trial::Side::lay_out(int blocks, const std::function<int(int)>& count_for) {
  int total = 0;
  for (int block = 0; block < blocks; ++block) {
    starts.push_back(total);
    total += counts.emplace_back(count_for(block));
  }
  words.assign(total * stride + 1, untouched);
}

MPI_Datatype Trial::Side::type() const {
  static MPI_Datatype spaced = [] {
    MPI_Datatype made = MPI_DATATYPE_NULL;
    MPI_Type_create_resized(MPI_UINT32_T, 0, 2 * sizeof(std::uint32_t), &made);
    MPI_Type_commit(&made);
    return made;
  }();
  return stride == 1 ? MPI_UINT32_T : spaced;
}

Trial::Trial(MPI_Comm comm, std::mt19937& random)
    : comm_(comm), rank_(rank_in(comm)), size_(size_of(comm)), kind_(static_cast<Kind>(random() % kinds)) {
  const double longest = sends_each() || keeps_each() ? longest_buffer / std::max(size_ / 2, 1) : longest_buffer;
  count_ = static_cast<int>(std::pow(longest, std::uniform_real_distribution(-0.05, 1.0)(random)));
  root_ = static_cast<int>(random() % size_);
  salt_ = random();
  commutes_ = random() % 2 == 0;
  is_in_place_ = random() % 2 == 0 && kind_ >= reduce && (kind_ != reduce || rank_ == root_);
  // Ranks differ in their datatypes, and in a quarter of the calls none has gaps.
  const std::uint32_t gaps = random();
  sent_.stride = salt_ % 4 != 0 && (gaps >> rank_ % 16 & 1) != 0 ? 2 : 1;
  received_.stride = salt_ % 4 != 0 && (gaps >> (16 + rank_ % 16) & 1) != 0 ? 2 : 1;
  if (kind_ >= reduce || kind_ == bcast) received_.stride = sent_.stride;
  prepare();
}

bool Trial::is_any(std::initializer_list<Kind> some) const { return std::count(some.begin(), some.end(), kind_) != 0; }

bool Trial::sends_each() const {
  return is_any({scatter, scatterv, alltoall, alltoallv, alltoallw, reduce_scatter, reduce_scatter_block});
}

bool Trial::keeps_each() const {
  return is_any({gather, gatherv, allgather, allgatherv, alltoall, alltoallv, alltoallw});
}

bool Trial::reaches(int from, int to) const {
  if (is_any({bcast, scatter, scatterv})) return from == root_ && (kind_ != bcast || to != root_);
  if (is_any({gather, gatherv, reduce})) return to == root_;
  if (is_any({scan, exscan})) return from < to + (kind_ == scan ? 1 : 0);
  return kind_ != barrier;
}

int Trial::count_between(int from, int to) const {
  if (!is_any({gatherv, scatterv, allgatherv, alltoallv, alltoallw, reduce_scatter})) return count_;
  const std::uint32_t mixed = (salt_ + (keeps_each() ? 3 * from : 0) + (sends_each() ? 5 * to : 0)) % 7;
  return mixed == 1 ? std::min(count_, 3) : static_cast<int>(count_ * mixed / 6);
}

std::uint32_t Trial::word(int from, int to, int index) const {
  // An odd scale keeps every factor of a product in sight.
  return (salt_ + from * 0x9e3779b9U + (sends_each() ? to : 0) * 0x85ebca6bU + index * 0xc2b2ae35U) | 0x10000U;
}

void Trial::prepare() {
  sent_.lay_out(sends_each() ? size_ : 1, [&](int to) { return count_between(rank_, to); });
  received_.lay_out(keeps_each() ? size_ : 1, [&](int from) { return count_between(from, rank_); });
  for (int to = 0; to < std::ssize(sent_.counts); ++to) {
    for (int index = 0; index < sent_.counts[to]; ++index) sent_.at(to, index) = word(rank_, to, index);
  }
  if (is_in_place_) received_.words = sent_.words;
  expected_ = received_;
  bool is_first = true;
  for (int from = 0; from < size_; ++from) {
    if (!reaches(from, rank_)) continue;
    const int block = keeps_each() ? from : 0;
    for (int index = 0; index < expected_.counts[block]; ++index) {
      std::uint32_t& result = expected_.at(block, index);
      const std::uint32_t next = word(from, rank_, index);
      result = is_first ? next : commutes_ ? result + next : product(result, next);
    }
    is_first = keeps_each();
  }
}

#define CALL(Name, name, ...) \
  static_cast<void>(request == nullptr ? MPI_##Name(__VA_ARGS__) : MPI_I##name(__VA_ARGS__, request))
#define EQUAL(side) (side).words.data(), (side).counts[0], (side).type()
#define VARYING(side) (side).words.data(), (side).counts.data(), (side).starts.data(), (side).type()

void Trial::call(MPI_Request* request) { kind_ >= reduce ? combine(request) : move(request); }

void Trial::move(MPI_Request* request) {
  switch (kind_) {
    case bcast:
      return CALL(Bcast, bcast, EQUAL(rank_ == root_ ? sent_ : received_), root_, comm_);
    case gather:
      return CALL(Gather, gather, EQUAL(sent_), EQUAL(received_), root_, comm_);
    case gatherv:
      return CALL(Gatherv, gatherv, EQUAL(sent_), VARYING(received_), root_, comm_);
    case scatter:
      return CALL(Scatter, scatter, EQUAL(sent_), EQUAL(received_), root_, comm_);
    case scatterv:
      return CALL(Scatterv, scatterv, VARYING(sent_), EQUAL(received_), root_, comm_);
    case allgather:
      return CALL(Allgather, allgather, EQUAL(sent_), EQUAL(received_), comm_);
    case allgatherv:
      return CALL(Allgatherv, allgatherv, EQUAL(sent_), VARYING(received_), comm_);
    case alltoall:
      return CALL(Alltoall, alltoall, EQUAL(sent_), EQUAL(received_), comm_);
    case alltoallv:
      return CALL(Alltoallv, alltoallv, VARYING(sent_), VARYING(received_), comm_);
    case alltoallw:
      sent_offsets_ = offsets_of(sent_.starts, sent_.stride);
      received_offsets_ = offsets_of(received_.starts, received_.stride);
      sent_types_.assign(size_, sent_.type());
      received_types_.assign(size_, received_.type());
      return CALL(Alltoallw, alltoallw, sent_.words.data(), sent_.counts.data(), sent_offsets_.data(),
                  sent_types_.data(), received_.words.data(), received_.counts.data(), received_offsets_.data(),
                  received_types_.data(), comm_);
    default:
      return CALL(Barrier, barrier, comm_);
  }
}

void Trial::combine(MPI_Request* request) {
  const void* const in = is_in_place_ ? MPI_IN_PLACE : sent_.words.data();
  void* const out = received_.words.data();
  MPI_Datatype type = sent_.type();
  MPI_Op op = commutes_ ? MPI_SUM : product_op();
  switch (kind_) {
    case reduce:
      return CALL(Reduce, reduce, in, out, count_, type, op, root_, comm_);
    case allreduce:
      return CALL(Allreduce, allreduce, in, out, count_, type, op, comm_);
    case reduce_scatter:
      return CALL(Reduce_scatter, reduce_scatter, in, out, sent_.counts.data(), type, op, comm_);
    case reduce_scatter_block:
      return CALL(Reduce_scatter_block, reduce_scatter_block, in, out, count_, type, op, comm_);
    case scan:
      return CALL(Scan, scan, in, out, count_, type, op, comm_);
    default:
      return CALL(Exscan, exscan, in, out, count_, type, op, comm_);
  }
}

testing::AssertionResult Trial::is_right() const {
  // In place, what lies beyond a share is unspecified.
  const bool is_share = is_in_place_ && sends_each();
  const auto end = is_share ? expected_.words.begin() + expected_.counts[0] * expected_.stride : expected_.words.end();
  const auto wrong = std::mismatch(expected_.words.begin(), end, received_.words.begin()).first;
  if (wrong == end) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "word " << wrong - expected_.words.begin() << " of collective " << kind_
                                     << " at rank " << rank_ << " of " << size_ << ", count " << count_ << ", root "
                                     << root_ << ", in place " << is_in_place_ << ", commutes " << commutes_;
}

void run_trials(const std::vector<MPI_Comm>& comms, int calls, unsigned seed) {
  std::mt19937 common(seed);
  std::mt19937 own(seed + 1 + rank_in());
  std::list<Trial> trials;
  std::vector<MPI_Request> requests;
  for (int call = 0; call < calls; ++call) {
    MPI_Comm comm = comms[common() % comms.size()];
    std::mt19937 random(common());
    const bool is_blocking = common() % 2 == 0;
    // A late rank sends the others to sleep, or lets them run ahead.
    if (own() % (20 * size_of()) == 0) usleep(1500);
    trials.emplace_back(comm, random).call(is_blocking ? nullptr : &requests.emplace_back());
    if (common() % 5 != 0 && call != calls - 1) continue;
    std::shuffle(requests.begin(), requests.end(), own);
    for (MPI_Request& request : requests) MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (const Trial& trial : trials) ASSERT_TRUE(trial.is_right()) << "seed " << seed;
    requests.clear();
    trials.clear();
  }
}

}  // namespace halyard::test
