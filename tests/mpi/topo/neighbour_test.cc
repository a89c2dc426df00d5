#include <algorithm>
#include <array>
#include <vector>

#include "tests/mpi/harness.h"

namespace halyard::test {
namespace {

using Ints = std::vector<int>;

/// Which rank's block should land in one of this rank's.
struct Origin {
  int rank;
  int block;
};

struct Shape {
  MPI_Comm comm;
  std::vector<Origin> origins;
  int destinations;
};

enum class Kind { allgather, allgatherv, alltoall, alltoallv, alltoallw };

constexpr int untouched = -1;

int word(int rank, int block, int index) { return (rank * 1000 + block) * 10000 + index; }

/// Calls one of a collective's forms, and starts it again if it is persistent.
template <class... Arguments>
void call_form(int form, const std::function<void()>& check, auto blocking, auto nonblocking, auto persistent,
               Arguments... arguments) {
  MPI_Request request = MPI_REQUEST_NULL;
  if (form == 0) blocking(arguments...);
  if (form == 1) nonblocking(arguments..., &request);
  if (form == 2) persistent(arguments..., MPI_INFO_NULL, &request);
  for (int round = 0; round < (form == 2 ? 2 : 1); ++round) {
    if (form == 2) MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check();
  }
  if (form == 2) MPI_Request_free(&request);
}

/// Senders' ints are dense, and receivers have a gap after each. Blocks of varying length lie in reverse order.
class Exchange {
 public:
  Exchange(const Shape& shape, Kind kind, int room) : shape_(shape), kind_(kind), room_(room) {
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced_);
    MPI_Type_commit(&spaced_);
    const int rank = rank_in(shape.comm);
    const int sent_blocks = gathers() ? 1 : shape.destinations;
    sent_.resize(std::size_t(sent_blocks) * room);
    for (int block = 0; block < sent_blocks; ++block) {
      const int start = add(out_, block, sent_blocks, length(rank, block), sizeof(int), MPI_INT);
      for (int index = 0; index < length(rank, block); ++index) sent_[start + index] = word(rank, block, index);
    }
    const auto blocks = static_cast<int>(shape.origins.size());
    received_ = expected_ = Ints(2 * shape.origins.size() * room, untouched);
    for (int block = 0; block < blocks; ++block) {
      const int from = shape.origins[block].rank;
      const int their_block = gathers() ? 0 : shape.origins[block].block;
      const int count = from == MPI_PROC_NULL ? room : length(from, their_block);
      const std::size_t start = add(in_, block, blocks, count, 2 * sizeof(int), spaced_);
      for (int index = 0; from != MPI_PROC_NULL && index < count; ++index)
        expected_[2 * (start + index)] = word(from, their_block, index);
    }
  }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { MPI_Type_free(&spaced_); }

  void run(int form, bool is_large) {
    const auto check = [&] {
      ASSERT_TRUE(received_ == expected_)
          << "kind " << static_cast<int>(kind_) << ", form " << form << ", large " << is_large << ", room " << room_;
      std::ranges::fill(received_, untouched);
    };
    const void* const from = sent_.data();
    void* const to = received_.data();
#define CALL(name, suffix, ...)                                                     \
  call_form(form, check, MPI_Neighbor_##name##suffix, MPI_Ineighbor_##name##suffix, \
            MPI_Neighbor_##name##_init##suffix, from, __VA_ARGS__, shape_.comm)
#define CALL_KIND(suffix, counts, starts)                                                                          \
  switch (kind_) {                                                                                                 \
    case Kind::allgather:                                                                                          \
      return CALL(allgather, suffix, room_, MPI_INT, to, room_, spaced_);                                          \
    case Kind::allgatherv:                                                                                         \
      return CALL(allgatherv, suffix, out_.counts[0], MPI_INT, to, in_.counts.data(), in_.starts.data(), spaced_); \
    case Kind::alltoall:                                                                                           \
      return CALL(alltoall, suffix, room_, MPI_INT, to, room_, spaced_);                                           \
    case Kind::alltoallv:                                                                                          \
      return CALL(alltoallv, suffix, out_.counts.data(), out_.starts.data(), MPI_INT, to, in_.counts.data(),       \
                  in_.starts.data(), spaced_);                                                                     \
    case Kind::alltoallw:                                                                                          \
      return CALL(alltoallw, suffix, out_.counts.data(), out_.offsets.data(), out_.types.data(), to,               \
                  in_.counts.data(), in_.offsets.data(), in_.types.data());                                        \
  }
    if (is_large) CALL_KIND(_c, large_counts, large_starts);
    CALL_KIND(, counts, starts);
  }

 private:
  struct Side {
    Ints counts, starts;
    std::vector<MPI_Count> large_counts;
    std::vector<MPI_Aint> large_starts, offsets;
    std::vector<MPI_Datatype> types;
  };

  bool gathers() const { return kind_ == Kind::allgather || kind_ == Kind::allgatherv; }
  bool varies() const { return kind_ != Kind::allgather && kind_ != Kind::alltoall; }
  int length(int rank, int block) const { return varies() ? room_ * ((rank + block) % 3) / 2 : room_; }

  /// Returns where the block starts, in elements.
  int add(Side& side, int block, int blocks, int count, MPI_Aint extent, MPI_Datatype type) const {
    const int start = (varies() ? blocks - 1 - block : block) * room_;
    side.counts.push_back(count);
    side.large_counts.push_back(count);
    side.starts.push_back(start);
    side.large_starts.push_back(start);
    side.offsets.push_back(start * extent);
    side.types.push_back(type);
    return start;
  }

  const Shape& shape_;
  Kind kind_;
  int room_;
  MPI_Datatype spaced_ = MPI_DATATYPE_NULL;
  Side out_, in_;
  Ints sent_, received_, expected_;
};

void check_and_free(Shape shape, const Ints& rooms = {0, 3, 9000}) {
  for (const Kind kind : {Kind::allgather, Kind::allgatherv, Kind::alltoall, Kind::alltoallv, Kind::alltoallw}) {
    for (const int room : rooms) {
      Exchange exchange(shape, kind, room);
      for (int variant = 0; variant < 6; ++variant) exchange.run(variant / 2, variant % 2 == 1);
    }
  }
  MPI_Comm_free(&shape.comm);
}

using Multiplicity = int (*)(int from, int to);

/// A rank's neighbours in rounds, so that repeats are not next to each other.
Ints neighbours_of(int rank, Multiplicity edges, bool is_outgoing) {
  Ints neighbours;
  for (int round = 0; round < 100; ++round) {
    for (int other = size_of(); other-- > 0;) {
      if (round < (is_outgoing ? edges(rank, other) : edges(other, rank))) neighbours.push_back(other);
    }
  }
  return neighbours;
}

/// The nth edge from a rank is that rank's nth to this one.
Shape shape_of(MPI_Comm comm, Multiplicity edges) {
  Shape shape{comm, {}, static_cast<int>(neighbours_of(rank_in(), edges, true).size())};
  Ints next_block(size_of());
  for (const int source : neighbours_of(rank_in(), edges, false)) {
    const Ints theirs = neighbours_of(source, edges, true);
    int& block = next_block[source];
    while (theirs[block] != rank_in()) ++block;
    shape.origins.push_back({source, block++});
  }
  return shape;
}

Shape distributed_graph(Multiplicity edges) {
  const Ints sources = neighbours_of(rank_in(), edges, false);
  const Ints destinations = neighbours_of(rank_in(), edges, true);
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, static_cast<int>(sources.size()), sources.data(), MPI_UNWEIGHTED,
                                 static_cast<int>(destinations.size()), destinations.data(), MPI_UNWEIGHTED,
                                 MPI_INFO_NULL, 0, &comm);
  return shape_of(comm, edges);
}

TEST(Neighbours, OnGridsWithEdgesAndWithShortPeriods) {
  // The last axis has length 1, and at 2, 4 and 6 ranks another has length 2.
  std::array dims{0, 0, 1};
  MPI_Dims_create(size_of(), 3, dims.data());
  for (const std::array periods : {std::array{1, 1, 1}, {0, 0, 0}, {0, 1, 0}}) {
    Shape shape{MPI_COMM_NULL, {}, 6};
    MPI_Cart_create(MPI_COMM_WORLD, 3, dims.data(), periods.data(), 0, &shape.comm);
    for (int axis = 0; axis < 3; ++axis) {
      int below = 0;
      int above = 0;
      MPI_Cart_shift(shape.comm, axis, 1, &below, &above);
      shape.origins.insert(shape.origins.end(), {{below, 2 * axis + 1}, {above, 2 * axis}});
    }
    check_and_free(shape);
  }
}

TEST(Neighbours, OnAGraphWithRepeatsAndLoops) {
  const Multiplicity symmetric = [](int from, int to) { return (from + to + 2) % 3; };
  Ints index;
  Ints edges;
  for (int rank = 0; rank < size_of(); ++rank) {
    for (const int neighbour : neighbours_of(rank, symmetric, true)) edges.push_back(neighbour);
    index.push_back(static_cast<int>(edges.size()));
  }
  MPI_Comm comm = MPI_COMM_NULL;
  MPI_Graph_create(MPI_COMM_WORLD, size_of(), index.data(), edges.data(), 0, &comm);
  check_and_free(shape_of(comm, symmetric));
}

TEST(Neighbours, WhereRanksOnlySendOrOnlyReceiveOrAreAlone) {
  check_and_free(
      distributed_graph([](int from, int to) { return from < to && to != 2 && from != 2 ? 1 + to % 2 : 0; }));
}

TEST(Neighbours, MoreThanCanBeUnderWayAtOnce) {
  check_and_free(distributed_graph([](int from, int to) { return (from * 37 + to * 17 + 40) % 71; }), {5});
}

TEST(Neighbours, BadArgumentsAreNamed) {
  const int periodic = 1;
  MPI_Comm ring = MPI_COMM_NULL;
  MPI_Cart_create(MPI_COMM_SELF, 1, &periodic, &periodic, 0, &ring);
  MPI_Comm_set_errhandler(ring, MPI_ERRORS_RETURN);
  const Ints counts{1, -1};
  Ints room(4);
  expect_error(MPI_ERR_BUFFER, "sendbuf cannot be MPI_IN_PLACE",
               [&] { return MPI_Neighbor_alltoall(MPI_IN_PLACE, 1, MPI_INT, room.data(), 1, MPI_INT, ring); });
  expect_error(MPI_ERR_COUNT, "recvcounts[1] is -1", [&] {
    return MPI_Neighbor_allgatherv(&periodic, 1, MPI_INT, room.data(), counts.data(), counts.data(), MPI_INT, ring);
  });
  expect_error(MPI_ERR_TRUNCATE, "8 bytes where 4",
               [&] { return MPI_Neighbor_allgather(counts.data(), 2, MPI_INT, room.data(), 1, MPI_INT, ring); });
  MPI_Comm_free(&ring);
}

}  // namespace
}  // namespace halyard::test
