#pragma once

#include <optional>

#include "mpi/api/types.h"

namespace halyard::mpi {

/// The kind of object that a key was made for.
enum class KeyKind { comm, datatype };

int create_keyval(KeyKind kind, CopyFunction copy, DeleteFunction erase, void* state);
void free_keyval(KeyKind kind, int& keyval);

/// The attributes of one object. `owner` is the integer value of its handle, for the callbacks.
class Attributes {
 public:
  explicit Attributes(KeyKind kind);

  void set(int owner, int keyval, void* value);
  std::optional<void*> get(int keyval) const;
  void erase(int owner, int keyval);
  /// Runs the copy callbacks, for a duplicate of the object.
  void copy_to(int owner, Attributes& duplicate) const;
  /// Runs the delete callbacks, newest first.
  void clear(int owner);
  bool empty() const;
};

}  // namespace halyard::mpi
