// The datatypes that mpi.h names. Fortran's have gfortran's default sizes.

#include "mpi/api/datatype.h"
#include "mpi/api/mpi_error.h"
#include "mpi/datatype/definition.h"
#include "runtime/param/param.h"
#include "transport/layout/simd.h"

namespace halyard::mpi {
namespace {

using enum layout::Basic;
using layout::Simd;

const Param<Simd> simd_limit{{
    .name = "mpi_simd",
    .help = "Widest vector instructions that packing and reductions may use, if the processor has them",
    .default_value = Simd::avx512,
    .choices = {{"baseline", Simd::baseline}, {"avx2", Simd::avx2}, {"avx512", Simd::avx512}},
    .level = 5,
}};

struct Single {
  MPI_Datatype handle;
  const char* name;
  layout::Basic basic;
};

struct Pair {
  MPI_Datatype handle;
  const char* name;
  MPI_Datatype value;
  MPI_Datatype index;
};

#define NAMED(name) MPI_##name, "MPI_" #name

const Single singles[] = {
    {NAMED(BYTE), byte},
    {NAMED(PACKED), packed},
    {NAMED(AINT), int64},
    {NAMED(COUNT), int64},
    {NAMED(OFFSET), int64},

    {NAMED(CHAR), character},
    {NAMED(WCHAR), wide_character},
    {NAMED(SIGNED_CHAR), int8},
    {NAMED(SHORT), int16},
    {NAMED(INT), int32},
    {NAMED(LONG), signed_long},
    {NAMED(LONG_LONG_INT), int64},
    {NAMED(UNSIGNED_CHAR), uint8},
    {NAMED(UNSIGNED_SHORT), uint16},
    {NAMED(UNSIGNED), uint32},
    {NAMED(UNSIGNED_LONG), unsigned_long},
    {NAMED(UNSIGNED_LONG_LONG), uint64},
    {NAMED(INT8_T), int8},
    {NAMED(INT16_T), int16},
    {NAMED(INT32_T), int32},
    {NAMED(INT64_T), int64},
    {NAMED(UINT8_T), uint8},
    {NAMED(UINT16_T), uint16},
    {NAMED(UINT32_T), uint32},
    {NAMED(UINT64_T), uint64},
    {NAMED(FLOAT), float32},
    {NAMED(DOUBLE), float64},
    {NAMED(LONG_DOUBLE), long_double},
    {NAMED(C_BOOL), logical8},
    {NAMED(C_COMPLEX), complex_float32},
    {NAMED(C_DOUBLE_COMPLEX), complex_float64},
    {NAMED(C_LONG_DOUBLE_COMPLEX), complex_long_double},
    {NAMED(CXX_BOOL), logical8},
    {NAMED(CXX_FLOAT_COMPLEX), complex_float32},
    {NAMED(CXX_DOUBLE_COMPLEX), complex_float64},
    {NAMED(CXX_LONG_DOUBLE_COMPLEX), complex_long_double},

    {NAMED(CHARACTER), character},
    {NAMED(LOGICAL), logical32},
    {NAMED(INTEGER), int32},
    {NAMED(REAL), float32},
    {NAMED(DOUBLE_PRECISION), float64},
    {NAMED(COMPLEX), complex_float32},
    {NAMED(DOUBLE_COMPLEX), complex_float64},
    {NAMED(LOGICAL1), logical8},
    {NAMED(LOGICAL2), logical16},
    {NAMED(LOGICAL4), logical32},
    {NAMED(LOGICAL8), logical64},
    {NAMED(LOGICAL16), logical128},
    {NAMED(INTEGER1), int8},
    {NAMED(INTEGER2), int16},
    {NAMED(INTEGER4), int32},
    {NAMED(INTEGER8), int64},
    {NAMED(INTEGER16), int128},
    {NAMED(REAL2), float16},
    {NAMED(REAL4), float32},
    {NAMED(REAL8), float64},
    {NAMED(REAL16), float128},
    {NAMED(COMPLEX4), complex_float16},
    {NAMED(COMPLEX8), complex_float32},
    {NAMED(COMPLEX16), complex_float64},
    {NAMED(COMPLEX32), complex_float128},
};

const Pair pairs[] = {
    {NAMED(FLOAT_INT), MPI_FLOAT, MPI_INT},
    {NAMED(DOUBLE_INT), MPI_DOUBLE, MPI_INT},
    {NAMED(LONG_DOUBLE_INT), MPI_LONG_DOUBLE, MPI_INT},
    {NAMED(SHORT_INT), MPI_SHORT, MPI_INT},
    {NAMED(2INT), MPI_INT, MPI_INT},
    {NAMED(LONG_INT), MPI_LONG, MPI_INT},
    {NAMED(2INTEGER), MPI_INTEGER, MPI_INTEGER},
    {NAMED(2REAL), MPI_REAL, MPI_REAL},
    {NAMED(2DOUBLE_PRECISION), MPI_DOUBLE_PRECISION, MPI_DOUBLE_PRECISION},
};

#undef NAMED

TypeMap pair_map(const Pair& pair) {
  const TypeMap& value = resolve<Datatype>(pair.value, "value").map();
  const TypeMap& index = resolve<Datatype>(pair.index, "index").map();
  const Member members[] = {{&value, 1, 0, 0}, {&index, 1, 0, std::max(value.size(), index.alignment)}};
  TypeMap map = join(members);
  const bool has_int = index.operand == Operand{int32};
  map.operand = {value.operand->value, has_int ? Operand::Index::packed_int : Operand::Index::same_as_value};
  return map;
}

void define(MPI_Datatype handle, TypeMap map) {
  const Ref<Datatype> type = make_datatype(std::move(map), Recipe(MPI_COMBINER_NAMED));
  type->commit();
  type->retain();
  predefine(*type, handle);
}

}  // namespace

void start_datatypes() {
  if (Handles<Datatype>::table.find(MPI_BYTE) != nullptr) return;
  layout::limit_simd(simd_limit.get());
  for (const Single& single : singles) define(single.handle, basic_map(single.basic));
  for (const Pair& pair : pairs) define(pair.handle, pair_map(pair));
}

std::string_view standard_name(MPI_Datatype handle) {
  for (const Single& single : singles) {
    if (single.handle == handle) return single.name;
  }
  for (const Pair& pair : pairs) {
    if (pair.handle == handle) return pair.name;
  }
  return handle == MPI_DATATYPE_NULL ? "MPI_DATATYPE_NULL" : "";
}

Ref<Datatype> type_get_value_index(Datatype& value_type, Datatype& index_type) {
  for (const Pair& pair : pairs) {
    if (pair.value == handle_of(value_type) && pair.index == handle_of(index_type)) {
      return resolve<Datatype>(pair.handle, "pair_type");
    }
  }
  return {};
}

}  // namespace halyard::mpi
