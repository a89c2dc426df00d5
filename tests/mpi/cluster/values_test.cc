// Numbers keep their values between any two ranks, however each of them writes numbers.

#include <bit>
#include <cmath>
#include <complex>
#include <limits>
#include <numeric>
#include <set>

#include "tests/mpi/datatype/support.h"
#include "tests/mpi/p2p/support.h"

namespace halyard::test {
namespace {

MPI_Comm world = MPI_COMM_WORLD;

template <class Value>
struct Indexed {
  Value value;
  int index;
  bool operator==(const Indexed&) const = default;
};

struct Particle {
  char name;
  short charge;
  long double energy;
  float position[3];
  long serial;
  bool operator==(const Particle&) const = default;
};

void describe_particle(Type& type) {
  const int lengths[] = {1, 1, 1, 3, 1};
  const MPI_Aint offsets[] = {offsetof(Particle, name), offsetof(Particle, charge), offsetof(Particle, energy),
                              offsetof(Particle, position), offsetof(Particle, serial)};
  const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_LONG_DOUBLE, MPI_FLOAT, MPI_LONG};
  MPI_Type_create_struct(5, lengths, offsets, types, type.out());
  type.committed();
}

/// Values that every host holds exactly, and that read otherwise when turned round.
template <class T>
void make(T& value, int seed) {
  value = static_cast<T>(std::is_floating_point_v<T> ? seed + 0.25 : static_cast<double>(seed % 30'000));
}
template <class T>
void make(std::complex<T>& value, int seed) {
  value = std::complex<T>(seed, -0.5 * seed);
}
template <class T>
void make(Indexed<T>& pair, int seed) {
  make(pair.value, seed);
  pair.index = -seed;
}
void make(Particle& particle, int seed) {
  const auto real = static_cast<float>(seed);
  particle = {'p', static_cast<short>(seed), seed + 0x1p-40L, {real, -real, 0.5F}, seed * 1'000'003L};
}

template <class T>
std::vector<T> values_of(int rank, int count) {
  std::vector<T> values(count);
  for (int index = 0; index < count; ++index) make(values[index], 1 + 1000 * rank + index);
  return values;
}

/// Every rank gets a turn with every rank, itself included, at a small count and at one past the eager limits.
void for_each_exchange(int large, const std::function<void(int to, int from, int count)>& exchange) {
  for (int shift = 0; shift < size_of(); ++shift) {
    const int from = (rank_in() + size_of() - shift) % size_of();
    for (const int count : {3, large}) {
      SCOPED_TRACE(std::to_string(count) + " elements from rank " + std::to_string(from));
      exchange((rank_in() + shift) % size_of(), from, count);
    }
  }
}

template <class T>
void check_type(MPI_Datatype type) {
  for_each_exchange(static_cast<int>(150'000 / measures_of(type).front()), [&](int to, int from, int count) {
    std::vector<T> values = values_of<T>(rank_in(), count);
    MPI_Sendrecv_replace(values.data(), count, type, to, 0, from, 0, world, MPI_STATUS_IGNORE);
    ASSERT_TRUE(values == values_of<T>(from, count)) << name_of(type);
  });
}

TEST(Job, HasAsManyByteOrdersAsTheRunnerMeant) {
  const char own = std::endian::native == std::endian::big ? 'B' : 'L';
  std::string orders(size_of(), ' ');
  MPI_Allgather(&own, 1, MPI_CHAR, orders.data(), 1, MPI_CHAR, world);
  EXPECT_EQ(std::ssize(std::set(orders.begin(), orders.end())), setting("HALYARD_TEST_BYTE_ORDERS", 1));
}

TEST(Values, OfPredefinedTypes) {
  check_type<short>(MPI_SHORT);
  check_type<int>(MPI_INT);
  check_type<int>(MPI_LOGICAL);
  check_type<wchar_t>(MPI_WCHAR);
  check_type<unsigned long>(MPI_UNSIGNED_LONG);
  check_type<__int128>(MPI_INTEGER16);
  check_type<float>(MPI_FLOAT);
  check_type<double>(MPI_DOUBLE);
  check_type<long double>(MPI_LONG_DOUBLE);
  check_type<std::complex<float>>(MPI_C_COMPLEX);
  check_type<std::complex<double>>(MPI_CXX_DOUBLE_COMPLEX);
  check_type<std::complex<long double>>(MPI_C_LONG_DOUBLE_COMPLEX);
  check_type<Indexed<short>>(MPI_SHORT_INT);
  check_type<Indexed<double>>(MPI_DOUBLE_INT);
  check_type<Indexed<long double>>(MPI_LONG_DOUBLE_INT);
}

TEST(Values, OfAStructure) {
  Type particle;
  describe_particle(particle);
  check_type<Particle>(particle);
}

TEST(Values, AtTheEdgesOfLongDouble) {
  using Limits = std::numeric_limits<long double>;
  for_each_exchange(3, [](int to, int from, int /*count*/) {
    long double values[] = {-Limits::infinity(), Limits::quiet_NaN(),         -0.0L,
                            0x1p-16445L,         0x1.fffffffffffffffep16383L, 1.0L / 3};
    MPI_Sendrecv_replace(values, std::size(values), MPI_LONG_DOUBLE, to, 0, from, 0, world, MPI_STATUS_IGNORE);
    EXPECT_EQ(values[0], -Limits::infinity());
    EXPECT_TRUE(std::isnan(values[1]));
    EXPECT_TRUE(values[2] == 0 && std::signbit(values[2]));
    EXPECT_EQ(values[3], 0x1p-16445L);
    EXPECT_EQ(values[4], 0x1.fffffffffffffffep16383L);
    // A third is rounded up in 64 bits, so cutting it off would show.
    EXPECT_TRUE(values[5] == 1.0L / 3 || values[5] == 0xa.aaaaaaaaaaaaaabp-5L);
  });
}

TEST(Values, ArriveWhenTheirDatatypesAreGoneAndTheRestStaysUntouched) {
  for_each_exchange(50'000, [](int to, int from, int count) {
    const std::vector<int> out = values_of<int>(rank_in(), count);
    std::vector<int> in(count + 2, 7);
    MPI_Request requests[2];
    {
      Type sent;
      Type received;
      MPI_Type_contiguous(count, MPI_INT, sent.out());
      MPI_Type_contiguous(count + 2, MPI_INT, received.out());
      MPI_Recv_init(in.data(), 1, received.committed(), from, 0, world, &requests[0]);
      MPI_Send_init(out.data(), 1, sent.committed(), to, 0, world, &requests[1]);
    }
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (MPI_Request& request : requests) MPI_Request_free(&request);
    std::vector<int> expected = values_of<int>(from, count);
    expected.resize(count + 2, 7);
    ASSERT_TRUE(in == expected);
  });
}

using Packed = std::vector<char>;

Packed pack(const std::vector<Particle>& particles, MPI_Datatype type) {
  int size = 0;
  int position = 0;
  MPI_Pack_size(static_cast<int>(particles.size()), type, world, &size);
  Packed bytes(size);
  MPI_Pack(particles.data(), static_cast<int>(particles.size()), type, bytes.data(), size, &position, world);
  return bytes;
}

std::vector<Particle> unpack(const Packed& bytes, int count, MPI_Datatype type) {
  std::vector<Particle> particles(count);
  int position = 0;
  MPI_Unpack(bytes.data(), static_cast<int>(bytes.size()), &position, particles.data(), count, type, world);
  return particles;
}

TEST(Packed, MayStandAtEitherEndOfMessagesThatWait) {
  Type particle;
  describe_particle(particle);
  MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
  for_each_exchange(4000, [&](int to, int from, int count) {
    const auto own = values_of<Particle>(rank_in(), count);
    Packed bytes = pack(own, particle);
    const int size = static_cast<int>(bytes.size());
    MPI_Bsend(bytes.data(), size, MPI_PACKED, to, 0, world);
    MPI_Bsend(own.data(), count, particle, to, 1, world);
    MPI_Bsend(bytes.data(), size, MPI_PACKED, to, 2, world);

    const auto expected = values_of<Particle>(from, count);
    std::vector<Particle> in(count);
    MPI_Recv(in.data(), count, particle, from, 2, world, MPI_STATUS_IGNORE);
    ASSERT_TRUE(in == expected);
    for (const int tag : {1, 0}) {
      MPI_Recv(bytes.data(), size, MPI_PACKED, from, tag, world, MPI_STATUS_IGNORE);
      ASSERT_TRUE(unpack(bytes, count, particle) == expected) << "tag " << tag;
    }
  });
  void* buffer = nullptr;
  int size = 0;
  MPI_Buffer_detach(&buffer, &size);
}

TEST(Collectives, BroadcastTypedAndPackedData) {
  Type particle;
  describe_particle(particle);
  for_each_exchange(30'001, [&, root = 0](int /*to*/, int /*from*/, int count) mutable {
    auto particles = values_of<Particle>(rank_in(), count);
    Packed bytes = pack(particles, particle);
    MPI_Bcast(particles.data(), count, particle, root, world);
    MPI_Bcast(bytes.data(), static_cast<int>(bytes.size()), MPI_PACKED, root, world);
    ASSERT_TRUE(particles == values_of<Particle>(root, count));
    ASSERT_TRUE(unpack(bytes, count, particle) == particles);
    if (count > 3) ++root;
  });
}

TEST(Collectives, GatherTypedDataAsPacked) {
  Type particle;
  describe_particle(particle);
  const auto own = values_of<Particle>(rank_in(), 5);
  const int size = static_cast<int>(pack(own, particle).size());
  Packed all(static_cast<std::size_t>(size) * size_of());
  MPI_Allgather(own.data(), 5, particle, all.data(), size, MPI_PACKED, world);
  for (std::ptrdiff_t rank = 0; rank < size_of(); ++rank) {
    const Packed part(all.begin() + rank * size, all.begin() + (rank + 1) * size);
    ASSERT_TRUE(unpack(part, 5, particle) == values_of<Particle>(static_cast<int>(rank), 5)) << rank;
  }
}

template <class T>
void check_reduction(MPI_Datatype type, MPI_Op op, T (*combine)(T, T)) {
  for (const int count : {3, 10'001}) {
    std::vector<T> expected = values_of<T>(0, count);
    for (int rank = 1; rank < size_of(); ++rank) {
      const std::vector<T> theirs = values_of<T>(rank, count);
      std::transform(expected.begin(), expected.end(), theirs.begin(), expected.begin(), combine);
    }
    std::vector<T> values = values_of<T>(rank_in(), count);
    MPI_Allreduce(MPI_IN_PLACE, values.data(), count, type, op, world);
    ASSERT_TRUE(values == expected) << count << " of " << name_of(type);
  }
}

template <class T>
T sum(T left, T right) {
  return left + right;
}

template <class T>
T greater(T left, T right) {
  return left.value > right.value ? left : right;
}

TEST(Collectives, Reduce) {
  check_reduction(MPI_LONG, MPI_SUM, sum<long>);
  check_reduction(MPI_DOUBLE, MPI_SUM, sum<double>);
  check_reduction(MPI_LONG_DOUBLE, MPI_SUM, sum<long double>);
  check_reduction(MPI_C_LONG_DOUBLE_COMPLEX, MPI_SUM, sum<std::complex<long double>>);
  check_reduction(MPI_DOUBLE_INT, MPI_MAXLOC, greater<Indexed<double>>);
  check_reduction(MPI_LONG_DOUBLE_INT, MPI_MAXLOC, greater<Indexed<long double>>);
}

}  // namespace
}  // namespace halyard::test
