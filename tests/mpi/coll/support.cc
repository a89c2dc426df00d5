#include "tests/mpi/coll/support.h"

#include <algorithm>

namespace halyard::test {
namespace {

constexpr Word filler = 0xdeadbeef;
constexpr int many_ranks = 9;

MPI_Datatype make_spaced_type() {
  const MPI_Aint offset = sizeof(Word);
  MPI_Datatype shifted = MPI_DATATYPE_NULL;
  MPI_Datatype spaced = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed_block(1, 1, &offset, MPI_UINT32_T, &shifted);
  MPI_Type_create_resized(shifted, 0, 2 * sizeof(Word), &spaced);
  MPI_Type_free(&shifted);
  MPI_Type_commit(&spaced);
  return spaced;
}

void for_each_call(Case c, int large, const std::function<void(const Case&)>& test) {
  const std::vector<int> counts = size_of() < many_ranks ? std::vector{0, 1, 7, 1501, large} : std::vector{3};
  for (const Form form : {Form::blocking, Form::nonblocking, Form::persistent}) {
    for (const int count : counts) {
      c.form = form;
      c.count = count;
      SCOPED_TRACE(testing::Message() << "form " << static_cast<int>(form) << ", count " << count << ", in place "
                                      << c.in_place << ", between groups " << c.is_inter());
      test(c);
    }
  }
}

}  // namespace

MPI_Datatype type_of(Spacing spacing) {
  static MPI_Datatype spaced = make_spaced_type();
  return spacing == Spacing::dense ? MPI_UINT32_T : spaced;
}

Array::Array(Spacing spacing, std::size_t size)
    : spacing_(spacing), storage_((size + 2) * extent() / sizeof(Word), filler) {}

void Array::clear() { std::fill(storage_.begin(), storage_.end(), filler); }

void Array::put(std::size_t first, const Words& words) {
  for (const Word word : words) {
    storage_[spacing_ == Spacing::dense ? first : 2 * first + 1] = word;
    ++first;
  }
}

void for_each_case(int large, const std::function<void(const Case&)>& test) {
  for (const bool in_place : {false, true}) for_each_call({MPI_COMM_WORLD, Form::blocking, 0, in_place}, large, test);
  if (size_of() == 1) return;

  const int boundary = std::max(1, size_of() / 3);
  const int group = rank_in() < boundary ? 0 : 1;
  MPI_Comm local = MPI_COMM_NULL;
  MPI_Comm inter = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, group, 0, &local);
  MPI_Intercomm_create(local, 0, MPI_COMM_WORLD, group == 0 ? boundary : 0, 0, &inter);
  Case c{inter, Form::blocking, 0, false};
  c.peers = size_of() - c.size;
  c.group = group;
  c.peer_group = 1 - group;
  for_each_call(c, large, test);
  MPI_Comm_free(&inter);
  MPI_Comm_free(&local);
}

std::vector<Root> roots_of(const Case& c) {
  std::vector<Root> roots;
  for (int group = 0; group <= (c.is_inter() ? 1 : 0); ++group) {
    const int ranks = group == c.group ? c.size : c.peers;
    for (int rank = 0; rank < ranks; ++rank) {
      if ((c.count > 10000 || size_of() >= many_ranks) && rank != 0 && rank != 1 && rank != ranks - 1) continue;
      const bool is_here = group == c.group && rank == c.rank;
      const bool is_peer = group == c.peer_group;
      roots.push_back({is_peer ? rank : is_here ? MPI_ROOT : MPI_PROC_NULL, rank, is_here, is_peer});
    }
  }
  return roots;
}

Words words_from(int group, int from, int to, int count) {
  Words words(count);
  Word state = group * 1000003U + from * 1009U + to;
  for (Word& word : words) word = state = (state ^ state >> 15) * 2654435761U + 12345U;
  return words;
}

Placement::Placement(int ranks, const std::function<int(int rank)>& count_for, bool is_varying)
    : counts(ranks), displacements(ranks) {
  for (int index = 0; index < ranks; ++index) {
    const int rank = is_varying ? ranks - 1 - index : index;
    counts[rank] = count_for(rank);
    displacements[rank] = static_cast<int>(size);
    size += counts[rank] + (is_varying ? 1 : 0);
  }
}

}  // namespace halyard::test
