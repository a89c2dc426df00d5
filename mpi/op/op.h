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
};

/// Makes the predefined operations, once.
void start_operations();

}  // namespace halyard::mpi
