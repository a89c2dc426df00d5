#include "mpi/attribute/attributes.h"

#include <algorithm>

#include "mpi/errors/codes.h"
#include "runtime/wait/library_lock.h"

namespace halyard::mpi {
namespace {

constinit HandleTable keys;

}  // namespace

/// What a keyval names. It outlives its freeing while any attribute uses it.
class Key : public Object {
 public:
  Key(KeyKind kind, CopyFunction copy, DeleteFunction erase, void* state)
      : kind_(kind), copy_(std::move(copy)), erase_(std::move(erase)), state_(state) {}

  KeyKind kind() const { return kind_; }
  int keyval() { return static_cast<int>(index_in(keys)); }

  std::optional<void*> copy(int owner, void* value) {
    void* duplicate = nullptr;
    bool keep = false;
    check(call_unlocked(copy_, owner, keyval(), state_, value, duplicate, keep), "copy");
    return keep ? std::optional(duplicate) : std::nullopt;
  }
  void erase(int owner, void* value) { check(call_unlocked(erase_, owner, keyval(), value, state_), "delete"); }

 private:
  void check(int code, const char* callback) {
    if (code != MPI_SUCCESS) {
      throw CallbackError(code, "the {} callback of attribute key {} returned {}", callback, keyval(), code);
    }
  }

  KeyKind kind_;
  CopyFunction copy_;
  DeleteFunction erase_;
  void* state_;
};

namespace {

const char* plural(KeyKind kind) { return kind == KeyKind::comm ? "communicators" : "datatypes"; }

Key& find_key(KeyKind kind, int keyval) {
  if (keyval == MPI_KEYVAL_INVALID) throw MpiError(MPI_ERR_KEYVAL, "the key is MPI_KEYVAL_INVALID");
  if (keyval >= MPI_TAG_UB && keyval <= MPI_UNIVERSE_SIZE) {
    throw MpiError(MPI_ERR_KEYVAL, "key {} is predefined, and can only be read from a communicator", keyval);
  }
  auto* key = static_cast<Key*>(static_cast<Object*>(keys.find(as_handle<void*>(keyval))));
  if (key == nullptr) throw MpiError(MPI_ERR_KEYVAL, "key {} was never made, or was freed", keyval);
  if (key->kind() != kind) {
    throw MpiError(MPI_ERR_KEYVAL, "key {} was made for {}, not {}", keyval, plural(key->kind()), plural(kind));
  }
  return *key;
}

}  // namespace

int create_keyval(KeyKind kind, CopyFunction copy, DeleteFunction erase, void* state) {
  const auto key = make_ref<Key>(kind, std::move(copy), std::move(erase), state);
  const int keyval = key->keyval();
  key->hold();
  return keyval;
}

void free_keyval(KeyKind kind, int& keyval) {
  Key& key = find_key(kind, keyval);
  // Libraries free a key from the delete callback of each object that has it, so a repeat is harmless.
  if (key.is_held()) key.drop_hold();
  keyval = MPI_KEYVAL_INVALID;
}

std::vector<Attributes::Entry>::const_iterator Attributes::find(const Key& key) const {
  return std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) { return entry.key.get() == &key; });
}

// The entry goes first, as the callback may change this object's attributes. It comes back if the callback fails.
void Attributes::erase_entry(int owner, std::vector<Entry>::const_iterator position) {
  const std::ptrdiff_t index = position - entries_.begin();
  const Entry entry = std::move(entries_[index]);
  entries_.erase(position);
  try {
    entry.key->erase(owner, entry.value);
  } catch (const CallbackError&) {
    entries_.insert(entries_.begin() + std::min(index, std::ssize(entries_)), entry);
    throw;
  }
}

void Attributes::set(int owner, int keyval, void* value) {
  Ref<Key> key = find_key(kind_, keyval);
  erase(owner, keyval);
  entries_.push_back({std::move(key), value});
}

std::optional<void*> Attributes::get(int keyval) const {
  const auto found = find(find_key(kind_, keyval));
  return found == entries_.end() ? std::nullopt : std::optional(found->value);
}

void Attributes::erase(int owner, int keyval) {
  if (const auto found = find(find_key(kind_, keyval)); found != entries_.end()) erase_entry(owner, found);
}

void Attributes::copy_to(int owner, Attributes& duplicate) const {
  // The callbacks may change the originals.
  for (const Entry& entry : std::vector(entries_)) {
    if (const auto copy = entry.key->copy(owner, entry.value)) duplicate.entries_.push_back({entry.key, *copy});
  }
}

void Attributes::clear(int owner) {
  while (!entries_.empty()) erase_entry(owner, entries_.end() - 1);
}

}  // namespace halyard::mpi
