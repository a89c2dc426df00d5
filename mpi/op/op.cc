#include "mpi/op/op.h"

#include "mpi/api/data.h"
#include "mpi/api/mpi_error.h"
#include "mpi/api/op.h"

namespace halyard::mpi {

void start_operations() {
  if (Handles<Op>::table.find(MPI_SUM) != nullptr) return;
  using enum Arithmetic;
  const struct {
    MPI_Op handle;
    const char* name;
    Arithmetic arithmetic;
  } named[] = {
      {MPI_SUM, "MPI_SUM", sum},
      {MPI_PROD, "MPI_PROD", prod},
      {MPI_MIN, "MPI_MIN", min},
      {MPI_MAX, "MPI_MAX", max},
      {MPI_BAND, "MPI_BAND", band},
      {MPI_BOR, "MPI_BOR", bor},
      {MPI_BXOR, "MPI_BXOR", bxor},
      {MPI_LAND, "MPI_LAND", land},
      {MPI_LOR, "MPI_LOR", lor},
      {MPI_LXOR, "MPI_LXOR", lxor},
      {MPI_MINLOC, "MPI_MINLOC", minloc},
      {MPI_MAXLOC, "MPI_MAXLOC", maxloc},
      {MPI_REPLACE, "MPI_REPLACE", replace},
      {MPI_NO_OP, "MPI_NO_OP", no_op},
  };
  for (const auto& [handle, name, arithmetic] : named) {
    const auto op = make_ref<Op>(arithmetic, name);
    op->retain();
    predefine(*op, handle);
  }
}

Ref<Op> op_create(UserFunction user_fn, bool commute) { return make_ref<Op>(std::move(user_fn), commute); }

void op_free(Op& op) {
  if (op.is_predefined()) throw MpiError(MPI_ERR_OP, "{} is predefined, and cannot be freed", op.name());
}

bool op_commutative(Op& op) { return op.is_commutative(); }

void reduce_local(const void* inbuf, const Data& inoutbuf, Op& op) {
  const auto [address, count, type] = inoutbuf;
  const Reduction reduction(op, *type);
  if (count == 0 || type->size() == 0) return;
  UncheckedData{inbuf, count, handle_of(*type), {"inbuf", "count", "datatype"}}.checked();
  if (inbuf == address) throw MpiError(MPI_ERR_BUFFER, "inbuf and inoutbuf are both {}", inbuf);
  reduction.apply(inbuf, address, count);
}

}  // namespace halyard::mpi
