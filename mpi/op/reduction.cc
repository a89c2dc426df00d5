#include <algorithm>

#include "mpi/api/mpi_error.h"
#include "mpi/datatype/definition.h"
#include "mpi/op/kernels.h"
#include "runtime/wait/library_lock.h"

namespace halyard::mpi {
namespace {

[[noreturn, gnu::cold]] void throw_undefined(const Op& op, Datatype& type) {
  if (op.arithmetic() == Arithmetic::replace || op.arithmetic() == Arithmetic::no_op) {
    throw MpiError(MPI_ERR_OP, "{} is only for one-sided communication", op.name());
  }
  const std::string& name = type.labels().name;
  MpiError error(MPI_ERR_OP, "{} is not defined on {}", op.name(), name.empty() ? "this datatype" : name.c_str());
  if (!type.map().operand) throw std::move(error).note("it mixes basic types: define an operation with MPI_Op_create");
  if (op.locates()) {
    throw std::move(error).note("use a pair of a value and an index, such as MPI_DOUBLE_INT");
  }
  throw std::move(error);
}

/// Looks each kernel up once, under the library lock.
Kernel kernel_for(Arithmetic arithmetic, Operand operand) {
  constexpr auto indices = static_cast<std::size_t>(Operand::Index::same_as_value) + 1;
  static constinit Kernel known[indices][static_cast<std::size_t>(Arithmetic::user)][layout::basic_count] = {};
  Kernel& kernel = known[static_cast<std::size_t>(operand.index)][static_cast<std::size_t>(arithmetic)]
                        [static_cast<std::size_t>(operand.value)];
  if (kernel == nullptr) [[unlikely]]
    kernel = find_kernel(arithmetic, operand);
  return kernel;
}

void do_nothing(const std::byte* /*left*/, const std::byte* /*right*/, std::byte* /*out*/, std::size_t /*size*/) {}

/// Added as integers, since MPI_BOTTOM is a null pointer.
void* advance(const void* address, Count bytes) {
  return reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(address) + static_cast<std::uintptr_t>(bytes));
}

}  // namespace

Reduction::Reduction(Op& op, Datatype& type) : op_(op), type_(type) {
  if (op.arithmetic() == Arithmetic::user) return;
  if (std::optional<Operand> operand = type.map().operand) {
    kernel_ = packed_kernel_ = kernel_for(op.arithmetic(), *operand);
    // A predefined pair is combined where it lies, with its padding. Any other datatype is combined as a stream.
    if (operand->index == Operand::Index::packed_int && type.is_predefined()) {
      operand->index = Operand::Index::aligned_int;
      kernel_ = kernel_for(op.arithmetic(), *operand);
    }
  } else if (type.size() == 0) {
    kernel_ = packed_kernel_ = do_nothing;
  }
  if (kernel_ == nullptr) throw_undefined(op, type);
}

void Reduction::combine(const void* left, const void* right, void* out, Count count) const {
  if (kernel_ == nullptr) return call_user(left, right, out, count);
  const Datatype& type = *type_;
  const layout::Buffer result = type.buffer(out, count);
  if (!result.is_contiguous() && !type.is_predefined()) return combine_scattered(left, right, out, count);
  kernel_(type.buffer(left, count).base, type.buffer(right, count).base, result.base, result.size);
}

void Reduction::combine_scattered(const void* left, const void* right, void* out, Count count) const {
  constexpr std::size_t chunk = 4 * multiple_of_any_operand;
  alignas(cache_line) std::byte lefts[chunk];
  alignas(cache_line) std::byte rights[chunk];
  const layout::Buffer result = type_->buffer(out, count);
  for (std::size_t done = 0; done < result.size; done += chunk) {
    const std::size_t size = std::min(chunk, result.size - done);
    layout::pack(type_->buffer(left, count), done, {lefts, size});
    layout::pack(type_->buffer(right, count), done, {rights, size});
    kernel_(lefts, rights, rights, size);
    layout::unpack({rights, size}, result, done);
  }
}

void Reduction::call_user(const void* left, const void* right, void* out, Count count) const {
  if (out != right) {
    const layout::Buffer result = type_->buffer(out, count);
    layout::copy(type_->buffer(right, count), result, result.size);
  }
  const UserFunction& function = op_->function();
  for (Count done = 0; done < count;) {
    const Count part = std::min(function.largest_count, count - done);
    const Count offset = done * type_->extent();
    call_unlocked(function.call, advance(left, offset), advance(out, offset), part, handle_of(*type_));
    done += part;
  }
}

}  // namespace halyard::mpi
