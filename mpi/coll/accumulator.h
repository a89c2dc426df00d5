#pragma once

#include <optional>

#include "mpi/coll/executor.h"
#include "mpi/coll/pieces.h"

namespace halyard::mpi::coll {

/// A reduction's arguments at one rank.
struct Operands {
  Reduction reduction;
  Data input;
  /// Room for as many elements, which may be written at any time. It is the input's, if the call is in place.
  std::optional<void*> result;

  Data output() const { return {*result, input.count, input.type}; }
};

/// The input that `sendbuf` names, for as many elements as `recvbuf` has.
inline Data checked_input(const void* sendbuf, const Data& recvbuf, bool may_be_in_place) {
  if (sendbuf == MPI_IN_PLACE && may_be_in_place) return recvbuf;
  if (index_of(sendbuf) <= index_of(MPI_IN_PLACE) && packed_size(recvbuf) != 0) [[unlikely]]
    check_unusual_data(sendbuf, recvbuf.count, *recvbuf.type, "sendbuf", "count");
  const Data input{const_cast<void*>(sendbuf), recvbuf.count, recvbuf.type};
  check_separate(input, recvbuf);
  return input;
}

/// For a rank whose `recvbuf` does not count.
inline UncheckedData as_sendbuf(const void* sendbuf, const UncheckedData& recvbuf) {
  return {sendbuf, recvbuf.count, recvbuf.type, {"sendbuf", recvbuf.names.count, recvbuf.names.type}};
}

struct Range {
  Count first;
  Count count;
};

inline Data slice(const Data& data, Range range) { return slice(data, range.first, range.count); }

/// Which operand another rank's contribution is.
enum class Operand { left, right, either };

/// A rank's partial result. A combination overwrites its right operand, so the value moves between two buffers and is
/// never copied on the way; the input is only read, and scratch space is taken only when it is needed.
template <class Executor>
class Accumulator {
 public:
  Accumulator(Executor& executor, const Operands& operands)
      : executor_(executor),
        reduction_(operands.reduction),
        input_(operands.input),
        range_{0, input_.count},
        origins_{operands.result, std::nullopt},
        place_(operands.result == input_.address ? home : input) {}

  Data value() const { return at(place_, range_); }
  Data value(Range part) const { return at(place_, part); }
  /// From now on only this part of the present range counts.
  void narrow(Range part) { range_ = part; }

  /// Where to receive the next contribution. It never overlaps the value.
  Data landing(Operand operand) {
    lands_right_ = operand == Operand::right || (operand == Operand::either && place_ != home);
    landing_ = place_ == home || (place_ == input && !lands_right_) ? spare : home;
    return writable(landing_);
  }

  /// Combines the value with what has landed.
  void absorb() {
    const Data mine = value();
    const Data theirs = at(landing_, range_);
    if (lands_right_) {
      place_ = landing_;
      return executor_.combine(reduction_, mine, theirs, theirs);
    }
    if (place_ == input) place_ = home;
    executor_.combine(reduction_, theirs, mine, writable(place_));
  }

  void receive(const Partner& from, Operand operand) {
    executor_.receive(from, landing(operand));
    executor_.wait();
    absorb();
  }

  void exchange(const Partner& to, const Data& sent, const Partner& from, Operand operand) {
    executor_.exchange(to, sent, from, landing(operand));
    absorb();
  }

  /// Leaves the value in the operands' result.
  void settle() {
    if (place_ != home) executor_.copy(value(), at(home, range_));
    place_ = home;
  }

 private:
  enum Place { home, spare, input };

  Data at(Place place, Range part) const {
    return slice({place == input ? input_.address : *origins_[place], 0, input_.type}, part);
  }

  Data writable(Place place) {
    if (!origins_[place])
      origins_[place] = slice(scratch_like(executor_, slice(input_, range_)), -range_.first, 0).address;
    return at(place, range_);
  }

  Executor& executor_;
  const Reduction& reduction_;
  Data input_;
  Range range_;
  std::optional<void*> origins_[2];  ///< Of element 0, though scratch space covers only the range.
  Place place_;
  Place landing_ = spare;
  bool lands_right_ = false;
};

}  // namespace halyard::mpi::coll
