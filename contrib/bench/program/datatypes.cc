#include <array>
#include <cstddef>

#include "contrib/bench/program/point_to_point.h"

namespace halyard::bench {
namespace {

/// A datatype, and a description of the same bytes that owes nothing to MPI: `selected` bytes at the start of each of
/// `blocks` strides.
struct Layout {
  MPI_Datatype type = MPI_DATATYPE_NULL;
  int count = 1;
  std::size_t blocks = 0;
  std::size_t selected = 0;
  std::size_t stride = 0;
};

/// One column of a row-major matrix of doubles.
Layout column(const World& world) {
  constexpr int kColumns = 50;
  const int rows = world.scaled(1'000);
  Layout layout{.blocks = std::size_t(rows), .selected = sizeof(double), .stride = kColumns * sizeof(double)};
  MPI_Type_vector(rows, 1, kColumns, MPI_DOUBLE, &layout.type);
  return layout;
}

/// The face of a 3-D grid of doubles across its middle dimension.
Layout halo_face(const World& world) {
  constexpr int kEdge = 90;
  const int planes = world.scaled(kEdge);
  const std::array sizes{planes, kEdge, kEdge};
  const std::array face{planes, 1, kEdge};
  const std::array origin{0, 0, 0};
  constexpr std::size_t kRow = kEdge * sizeof(double);
  Layout layout{.blocks = std::size_t(planes), .selected = kRow, .stride = kEdge * kRow};
  MPI_Type_create_subarray(3, sizes.data(), face.data(), origin.data(), MPI_ORDER_C, MPI_DOUBLE, &layout.type);
  return layout;
}

/// Some of the fields of each structure in an array.
Layout particles(const World& world) {
  struct Particle {
    double position[3];
    int id;
    int cell;
    double velocity[3];
  };
  const int count = world.scaled(10'000);
  const std::array lengths{3, 1};
  const std::array<MPI_Aint, 2> offsets{offsetof(Particle, position), offsetof(Particle, id)};
  const std::array<MPI_Datatype, 2> types{MPI_DOUBLE, MPI_INT};
  MPI_Datatype fields = MPI_DATATYPE_NULL;
  MPI_Type_create_struct(2, lengths.data(), offsets.data(), types.data(), &fields);
  Layout layout{
      .count = count, .blocks = std::size_t(count), .selected = offsetof(Particle, cell), .stride = sizeof(Particle)};
  MPI_Type_create_resized(fields, 0, sizeof(Particle), &layout.type);
  MPI_Type_free(&fields);
  return layout;
}

/// Ping-pong with the same datatype on both sides.
class TypedLatency : public Workload {
 public:
  TypedLatency(const World& world, Layout (*describe)(const World&))
      : world_{world}, layout_{describe(world)}, sent_{layout_.blocks * layout_.stride}, received_{sent_.size()} {
    MPI_Type_commit(&layout_.type);
  }
  ~TypedLatency() override { MPI_Type_free(&layout_.type); }

  void prepare(int seed) override {
    sent_.fill(seed, world_.rank);
    received_.fill(seed, world_.rank);
  }
  void run(long iterations) override { ping_pong(world_, iterations, sent_, received_, layout_.count, layout_.type); }
  int operations() const override { return 2; }

  /// The gaps must keep this rank's own bytes.
  bool correct(int seed) const override {
    for (std::size_t block = 0; block < received_.size(); block += layout_.stride) {
      const std::size_t gap = block + layout_.selected;
      if (!received_.holds(block, layout_.selected, seed, world_.previous(), block)) return false;
      if (!received_.holds(gap, layout_.stride - layout_.selected, seed, world_.rank, gap)) return false;
    }
    return true;
  }

 private:
  World world_;
  Layout layout_;
  Buffer sent_;
  Buffer received_;
};

}  // namespace

Cases datatype_cases() {
  return {
      timed<TypedLatency>("type.column", kPair, column),
      timed<TypedLatency>("type.halo-face", kPair, halo_face),
      timed<TypedLatency>("type.particles", kPair, particles),
  };
}

}  // namespace halyard::bench
