#pragma once

#include <cstdint>
#include <vector>

#include "tests/mpi/harness.h"

namespace halyard::test {

using Word = std::uint32_t;
using Words = std::vector<Word>;

enum class Form { blocking, nonblocking, persistent };

/// Spaced words have a gap before each, and a datatype whose true lower bound is not 0.
enum class Spacing { dense, spaced };

MPI_Datatype type_of(Spacing spacing);

/// Words in memory, with gaps and a margin that have to stay as they are.
class Array {
 public:
  Array(Spacing spacing, std::size_t size);

  void* data() { return storage_.data(); }
  MPI_Datatype type() const { return type_of(spacing_); }
  int extent() const { return spacing_ == Spacing::dense ? sizeof(Word) : 2 * sizeof(Word); }
  void clear();
  void put(std::size_t first, const Words& words);
  bool operator==(const Array&) const = default;

 private:
  Spacing spacing_;
  Words storage_;
};

/// One way of calling a collective.
struct Case {
  MPI_Comm comm;
  Form form;
  int count;
  bool in_place;

  int rank = rank_in(comm);
  int size = size_of(comm);
  /// These describe the remote group; on an intracommunicator, the only one.
  int peers = size;
  int group = 0;
  int peer_group = 0;

  bool is_inter() const { return group != peer_group; }
  /// Neighbours use different datatypes, and each rank two.
  Spacing send_spacing() const { return rank % 2 == 0 ? Spacing::dense : Spacing::spaced; }
  Spacing receive_spacing() const { return rank % 3 == 1 ? Spacing::dense : Spacing::spaced; }
};

/// A rooted collective's argument at this rank, and what follows from it.
struct Root {
  int argument;
  int rank;  ///< In its own group.
  bool is_here;
  bool is_peer;  ///< Whether this rank has data to send to the root, or receive from it.
};

/// Runs `test` in all forms, on MPI_COMM_WORLD in and out of place and on an uneven intercommunicator, with counts on
/// both sides of the limits between algorithms. `large` is the count that is beyond them all.
void for_each_case(int large, const std::function<void(const Case&)>& test);
/// Every root, unless that would take long.
std::vector<Root> roots_of(const Case& c);

/// What rank `from` of `group` contributes for rank `to`.
Words words_from(int group, int from, int to, int count);

/// Where blocks of differing sizes lie: in reverse order, with a gap between them.
struct Placement {
  Placement(int ranks, const std::function<int(int rank)>& count_for, bool is_varying);

  std::vector<int> counts;
  std::vector<int> displacements;
  std::size_t size = 0;
};

/// Prepares the buffers, calls the collective in this form, and checks them; twice over if it is persistent.
template <class... Arguments>
void check_call(Form form, const std::function<void()>& prepare, const std::function<bool()>& is_right, auto blocking,
                auto nonblocking, auto persistent, Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (form == Form::persistent) persistent(arguments..., MPI_INFO_NULL, &request);
  for (int round = 0; round < (form == Form::persistent ? 2 : 1); ++round) {
    prepare();
    if (form == Form::blocking) blocking(arguments...);
    if (form == Form::nonblocking) nonblocking(arguments..., &request);
    if (form == Form::persistent) MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    ASSERT_TRUE(is_right());
  }
  if (form == Form::persistent) MPI_Request_free(&request);
}

#define FORMS(Name, name) MPI_##Name, MPI_I##name, MPI_##Name##_init

}  // namespace halyard::test
