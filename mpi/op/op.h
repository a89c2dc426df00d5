#pragma once

#include "mpi/api/types.h"

namespace halyard::mpi {

/// The predefined operations, and any of the application's.
enum class Arithmetic { sum, prod, min, max, band, bor, bxor, land, lor, lxor, minloc, maxloc, replace, no_op, user };

/// out = left op right, over operands that make up `size` bytes of a message. `out` may be either of the others.
using Kernel = void (*)(const std::byte* left, const std::byte* right, std::byte* out, std::size_t size);

class Op : public Object {
 public:
  Op(Arithmetic arithmetic, const char* name)
      : arithmetic_(arithmetic), is_commutative_(arithmetic < Arithmetic::replace), name_(name) {}
  Op(UserFunction function, bool is_commutative) : is_commutative_(is_commutative), function_(std::move(function)) {}

  bool is_commutative() const { return is_commutative_; }
  Arithmetic arithmetic() const { return arithmetic_; }
  /// Whether it is MPI_MINLOC or MPI_MAXLOC, whose operands alone are not a power of two long.
  bool locates() const { return arithmetic_ == Arithmetic::minloc || arithmetic_ == Arithmetic::maxloc; }
  /// Of a predefined operation.
  const char* name() const { return name_; }
  /// Of an operation of the application's.
  const UserFunction& function() const { return function_; }

 private:
  Arithmetic arithmetic_ = Arithmetic::user;
  bool is_commutative_;
  const char* name_ = "";
  UserFunction function_{};
};

/// An operation bound to a datatype, both of which it keeps alive.
class Reduction {
 public:
  /// Throws MPI_ERR_OP if the operation is not defined on the datatype, which must be committed.
  Reduction(Op& op, Datatype& type);

  bool is_commutative() const { return op_->is_commutative(); }
  bool is_applications() const { return kernel_ == nullptr; }
  bool locates() const { return op_->locates(); }
  Datatype& type() const { return *type_; }
  /// For operands that lie packed, whatever the datatype. Null for an operation of the application's.
  Kernel packed_kernel() const { return packed_kernel_; }
  /// In bytes: operands are powers of two up to 32, and pairs of 6, 12 and 20.
  static constexpr std::size_t multiple_of_any_operand = 64 * 3 * 5;

  /// inout[i] = in[i] op inout[i], for `count` elements laid out as the datatype says.
  void apply(const void* in, void* inout, Count count) const { combine(in, inout, inout, count); }
  /// out[i] = left[i] op right[i]. `out` may be `right`, and otherwise overlaps neither.
  void combine(const void* left, const void* right, void* out, Count count) const;

 private:
  void call_user(const void* left, const void* right, void* out, Count count) const;
  void combine_scattered(const void* left, const void* right, void* out, Count count) const;

  Ref<Op> op_;
  Ref<Datatype> type_;
  Kernel kernel_ = nullptr;  ///< Null for an operation of the application's.
  Kernel packed_kernel_ = nullptr;
};

/// Makes the predefined operations, once.
void start_operations();

}  // namespace halyard::mpi
