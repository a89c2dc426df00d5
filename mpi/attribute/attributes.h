#pragma once

#include <optional>
#include <vector>

#include "mpi/api/types.h"

namespace halyard::mpi {

class Key;

/// The kind of object that a key was made for.
enum class KeyKind { comm, datatype };

int create_keyval(KeyKind kind, CopyFunction copy, DeleteFunction erase, void* state);
void free_keyval(KeyKind kind, int& keyval);

/// The attributes of one object. `owner` is the integer value of its handle, for the callbacks.
class Attributes {
 public:
  explicit Attributes(KeyKind kind) : kind_(kind) {}

  void set(int owner, int keyval, void* value);
  std::optional<void*> get(int keyval) const;
  void erase(int owner, int keyval);
  /// Runs the copy callbacks, for a duplicate of the object.
  void copy_to(int owner, Attributes& duplicate) const;
  /// Runs the delete callbacks, newest first.
  void clear(int owner);
  bool empty() const { return entries_.empty(); }

 private:
  struct Entry {
    Ref<Key> key;
    void* value;
  };

  std::vector<Entry>::const_iterator find(const Key& key) const;
  void erase_entry(int owner, std::vector<Entry>::const_iterator position);

  KeyKind kind_;
  std::vector<Entry> entries_;  ///< Oldest first.
};

}  // namespace halyard::mpi
