// The collectives that only move data, against what each rank can work out by itself.

#include "tests/mpi/coll/checks.h"

namespace halyard::test {
namespace {

/// Some varying blocks are empty. The count is the same both ways, as exchanges in place need.
int count_between(const Case& c, bool is_varying, int from, int to) {
  return is_varying ? (from + to) % 3 * c.count / 2 + (from + to) % 3 % 2 : c.count;
}

/// A buffer of one block for each peer.
struct AllBlocks {
  AllBlocks(const Case& c, Spacing spacing, bool is_varying, int other)
      : place(
            c.peers, [&](int rank) { return count_between(c, is_varying, rank, other); }, is_varying),
        array(spacing, place.size) {}

  /// With every block, as `words(rank, count)` gives it.
  Array filled(const std::function<Words(int rank, int count)>& words) const {
    Array full = array;
    for (std::size_t rank = 0; rank < place.counts.size(); ++rank) {
      full.put(place.displacements[rank], words(static_cast<int>(rank), place.counts[rank]));
    }
    return full;
  }

  Placement place;
  Array array;
};

}  // namespace

void check_bcast(const Case& c, const Root& root) {
  Array buffer(c.send_spacing(), c.count);
  Array expected = buffer;
  if (root.is_here || root.is_peer) expected.put(0, words_from(0, root.rank, 0, c.count));
  check_call(
      c.form, [&] { root.is_here ? void(buffer = expected) : buffer.clear(); }, [&] { return buffer == expected; },
      FORMS(Bcast, bcast), buffer.data(), c.count, buffer.type(), root.argument, c.comm);
}

void check_gather(const Case& c, bool is_varying, const Root* root) {
  const bool receives = root == nullptr || root->is_here;
  const int count = count_between(c, is_varying, c.rank, 0);
  const Words mine = words_from(c.group, c.rank, 0, count);
  Array own(c.send_spacing(), count);
  own.put(0, mine);
  AllBlocks all(c, c.receive_spacing(), is_varying, 0);
  const Array expected =
      receives ? all.filled([&](int rank, int n) { return words_from(c.peer_group, rank, 0, n); }) : all.array;

  const bool in_place = c.in_place && receives;
  const auto prepare = [&] {
    all.array.clear();
    if (in_place) all.array.put(all.place.displacements[c.rank], mine);
  };
  const auto call = [&](auto blocking, auto nonblocking, auto persistent, auto... rest) {
    check_call(
        c.form, prepare, [&] { return all.array == expected; }, blocking, nonblocking, persistent,
        in_place ? MPI_IN_PLACE : own.data(), count, in_place ? MPI_DATATYPE_NULL : own.type(),
        receives ? all.array.data() : nullptr, rest..., c.comm);
  };
  MPI_Datatype type = receives ? all.array.type() : MPI_DATATYPE_NULL;
  const int* counts = receives ? all.place.counts.data() : nullptr;
  const int* displacements = receives ? all.place.displacements.data() : nullptr;
  if (root == nullptr && is_varying) return call(FORMS(Allgatherv, allgatherv), counts, displacements, type);
  if (root == nullptr) return call(FORMS(Allgather, allgather), c.count, type);
  if (is_varying) return call(FORMS(Gatherv, gatherv), counts, displacements, type, root->argument);
  call(FORMS(Gather, gather), c.count, type, root->argument);
}

void check_scatter(const Case& c, bool is_varying, const Root& root) {
  AllBlocks all(c, c.send_spacing(), is_varying, 0);
  all.array = all.filled([&](int rank, int count) { return words_from(0, root.rank, rank, count); });
  const Array original = all.array;
  const bool in_place = c.in_place && root.is_here;
  const int count = count_between(c, is_varying, c.rank, 0);
  Array own(c.receive_spacing(), count);
  Array expected = own;
  if (root.is_peer && !in_place) expected.put(0, words_from(0, root.rank, c.rank, count));

  const auto call = [&](auto blocking, auto nonblocking, auto persistent, auto... sizes) {
    check_call(
        c.form, [&] { own.clear(); }, [&] { return own == expected && all.array == original; }, blocking, nonblocking,
        persistent, root.is_here ? all.array.data() : nullptr, sizes...,
        root.is_here ? all.array.type() : MPI_DATATYPE_NULL, in_place ? MPI_IN_PLACE : own.data(), count, own.type(),
        root.argument, c.comm);
  };
  is_varying ? call(FORMS(Scatterv, scatterv), all.place.counts.data(), all.place.displacements.data())
             : call(FORMS(Scatter, scatter), c.count);
}

void check_alltoall(const Case& c, Exchange kind) {
  const bool is_varying = kind != Exchange::regular;
  AllBlocks sent(c, c.in_place ? c.receive_spacing() : c.send_spacing(), is_varying, c.rank);
  sent.array = sent.filled([&](int rank, int count) { return words_from(c.group, c.rank, rank, count); });
  AllBlocks received(c, c.receive_spacing(), is_varying, c.rank);
  const Array expected =
      received.filled([&](int rank, int count) { return words_from(c.peer_group, rank, c.rank, count); });

  const auto call = [&](auto... arguments) {
    check_call(
        c.form, [&] { c.in_place ? void(received.array = sent.array) : received.array.clear(); },
        [&] { return received.array == expected; }, arguments..., c.comm);
  };
  void* from = c.in_place ? MPI_IN_PLACE : sent.array.data();
  void* to = received.array.data();
  if (kind == Exchange::regular) {
    return call(FORMS(Alltoall, alltoall), from, c.count, sent.array.type(), to, c.count, received.array.type());
  }
  const auto call_with = [&](auto blocking, auto nonblocking, auto persistent, auto send_type, auto receive_type) {
    call(blocking, nonblocking, persistent, from, sent.place.counts.data(), sent.place.displacements.data(), send_type,
         to, received.place.counts.data(), received.place.displacements.data(), receive_type);
  };
  if (kind == Exchange::varying)
    return call_with(FORMS(Alltoallv, alltoallv), sent.array.type(), received.array.type());
  for (AllBlocks* blocks : {&sent, &received}) {
    for (int& displacement : blocks->place.displacements) displacement *= blocks->array.extent();
  }
  call_with(FORMS(Alltoallw, alltoallw), std::vector(c.peers, sent.array.type()).data(),
            std::vector(c.peers, received.array.type()).data());
}

}  // namespace halyard::test
