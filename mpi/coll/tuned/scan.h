#pragma once

#include "mpi/coll/within.h"

namespace halyard::mpi::coll::tuned {

/// Each rank waits for the result of the one before it.
template <class Executor>
void scan_linear(Executor& executor, const Team& team, const Operands& operands) {
  Accumulator partial(executor, operands);
  if (team.rank() != 0) partial.receive(team.behind(1), Operand::left);
  if (team.rank() + 1 < team.size()) executor.send(team.ahead(1), partial.value());
  partial.settle();
}

/// Among the ranks from `first` on. After each round a rank's value covers twice as many of those before it.
template <class Executor>
void scan_doubling(Executor& executor, const Team& team, const Operands& operands, int first) {
  Accumulator partial(executor, operands);
  for (Count distance = 1; distance < team.size() - first; distance *= 2) {
    if (team.rank() + distance < team.size()) executor.send(team.ahead(distance), partial.value());
    if (team.rank() - distance >= first) partial.receive(team.behind(distance), Operand::left);
  }
  partial.settle();
}

/// Moves every input up by one rank, and scans those.
template <class Executor>
void exscan_shifted(Executor& executor, const Team& team, const Operands& operands) {
  const bool is_last = team.rank() == team.size() - 1;
  if (team.rank() == 0) {
    if (!is_last) executor.send(team.ahead(1), operands.input);
    return;
  }
  const Data output = operands.output();
  const Data shifted = operands.input.address == output.address && !is_last ? scratch_like(executor, output) : output;
  executor.receive(team.behind(1), shifted);
  if (!is_last) executor.send(team.ahead(1), operands.input);
  executor.wait();
  scan_doubling(executor, team, {operands.reduction, shifted, output.address}, 1);
}

/// Each rank's result, combined with its input, is that of the next.
template <class Executor>
void exscan_linear(Executor& executor, const Team& team, const Operands& operands) {
  const bool is_last = team.rank() == team.size() - 1;
  Data onward = operands.input;
  if (team.rank() != 0) {
    if (!is_last) {
      onward = scratch_like(executor, operands.input);
      executor.copy(operands.input, onward);
    }
    executor.receive(team.behind(1), operands.output());
    executor.wait();
    if (!is_last) executor.combine(operands.reduction, operands.output(), onward, onward);
  }
  if (!is_last) executor.send(team.ahead(1), onward);
}

template <class Executor>
void scan(Executor& executor, const Team& team, const Operands& operands, const Method& method) {
  method.as<Scan>() == Scan::linear ? scan_linear(executor, team, operands)
                                    : scan_doubling(executor, team, operands, 0);
}

template <class Executor>
void exscan(Executor& executor, const Team& team, const Operands& operands, const Method& method) {
  method.as<Scan>() == Scan::linear ? exscan_linear(executor, team, operands)
                                    : exscan_shifted(executor, team, operands);
}

}  // namespace halyard::mpi::coll::tuned
