#pragma once

// MPI objects, their reference counts, and the handles by which the application names them. A handle is an index into
// its kind's table, so a stale or wild one is caught, and it is its own integer and Fortran form. Everything here is
// guarded by the library lock.

#include <mpi.h>

#include <cstdint>
#include <utility>

#include "runtime/owned.h"

namespace halyard::mpi {

class Comm;
class Datatype;
class Errhandler;
class Group;
class Info;
class Op;

template <class Handle>
Handle as_handle(std::intptr_t index) {
  return reinterpret_cast<Handle>(index);
}
inline std::uintptr_t index_of(const void* handle) { return reinterpret_cast<std::uintptr_t>(handle); }

/// Has no destructor, since an application may call MPI from its own exit handlers.
class HandleTable {
 public:
  /// The standard ABI keeps all lower values for its constants.
  static constexpr std::uint32_t first_free = 4096;

  void* find(const void* handle) const { return index_of(handle) < size_ ? slots_[index_of(handle)] : nullptr; }
  void set(std::uint32_t index, void* object);
  /// Makes every handle invalid for good. The objects may still be removed.
  void close() { size_ = 0; }
  std::uint32_t add(void* object) {
    if (vacant_count_ == 0) [[unlikely]]
      grow();
    const std::uint32_t index = vacant_[--vacant_count_];
    slots_[index] = object;
    return index;
  }
  void remove(std::uint32_t index) {
    slots_[index] = nullptr;
    if (index >= first_free) vacant_[vacant_count_++] = index;
  }

 private:
  void grow();

  void** slots_ = nullptr;
  std::uint32_t* vacant_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t vacant_count_ = 0;
};

/// Lives while a `Ref` or a handle of the application's refers to it. Its handle stays valid as long, because
/// callbacks are passed objects that the application has already freed.
class Object : Pinned {
 public:
  virtual ~Object() {
    if (table_ != nullptr) table_->remove(index_);
  }

  void retain() { ++references_; }
  void release() {
    if (--references_ == 0) [[unlikely]]
      delete this;
  }
  bool is_predefined() const { return table_ != nullptr && index_ < HandleTable::first_free; }
  /// Whether the application has a handle to it that it has not freed.
  bool is_held() const { return holds_ != 0 || is_predefined(); }

  std::uint32_t index_in(HandleTable& table) {
    if (table_ == nullptr) {
      index_ = table.add(this);
      table_ = &table;
    }
    return index_;
  }
  void predefine(HandleTable& table, std::uint32_t index) {
    table.set(index, this);
    table_ = &table;
    index_ = index;
  }
  void hold() {
    if (is_predefined()) return;
    ++holds_;
    retain();
  }
  void drop_hold() {
    if (is_predefined()) return;
    --holds_;
    release();
  }

 private:
  HandleTable* table_ = nullptr;
  std::uint32_t index_ = 0;
  std::uint32_t references_ = 0;
  std::uint32_t holds_ = 0;
};

/// A counted reference. It can be copied and destroyed where `T` is incomplete.
template <class T>
class Ref {
 public:
  Ref() = default;
  Ref(T& object) : object_(&object) { object_->retain(); }
  Ref(const Ref& other) : object_(other.object_) {
    if (object_ != nullptr) object_->retain();
  }
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->release();
  }

  T* get() const { return static_cast<T*>(object_); }
  T& operator*() const { return *get(); }
  T* operator->() const { return get(); }
  Object* object() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  Object* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make_ref(Arguments&&... arguments) {
  return Ref<T>(*new T(std::forward<Arguments>(arguments)...));
}

/// What error messages need to know of a kind of handle.
struct HandleKind {
  const char* noun;
  const char* null_name;
  int error_class;
};

template <class T>
struct Handles;

#define HALYARD_HANDLES(Class, HandleType, null_handle, noun, error_class) \
  template <>                                                              \
  struct Handles<Class> {                                                  \
    using Handle = HandleType;                                             \
    static Handle null() { return null_handle; }                           \
    static constexpr HandleKind kind{noun, #null_handle, error_class};     \
    static inline constinit HandleTable table;                             \
  }

HALYARD_HANDLES(Comm, MPI_Comm, MPI_COMM_NULL, "communicator", MPI_ERR_COMM);
HALYARD_HANDLES(Datatype, MPI_Datatype, MPI_DATATYPE_NULL, "datatype", MPI_ERR_TYPE);
HALYARD_HANDLES(Errhandler, MPI_Errhandler, MPI_ERRHANDLER_NULL, "error handler", MPI_ERR_ERRHANDLER);
HALYARD_HANDLES(Group, MPI_Group, MPI_GROUP_NULL, "group", MPI_ERR_GROUP);
HALYARD_HANDLES(Info, MPI_Info, MPI_INFO_NULL, "info object", MPI_ERR_INFO);
HALYARD_HANDLES(Op, MPI_Op, MPI_OP_NULL, "operation", MPI_ERR_OP);

template <class T>
using HandleOf = typename Handles<T>::Handle;

[[noreturn, gnu::cold]] void throw_bad_handle(const HandleKind& kind, const void* handle, bool is_null,
                                              const char* name);

/// The object behind the argument called `name`, or an error of the kind's class.
template <class T>
T& resolve(HandleOf<T> handle, const char* name) {
  void* object = Handles<T>::table.find(handle);
  if (object == nullptr) [[unlikely]]
    throw_bad_handle(Handles<T>::kind, handle, handle == Handles<T>::null(), name);
  if constexpr (std::is_base_of_v<Object, T>) {
    return static_cast<T&>(*static_cast<Object*>(object));
  } else {
    return *static_cast<T*>(object);
  }
}

/// A handle for passing to a callback, which will not free it.
template <class T>
HandleOf<T> handle_of(T& object) {
  return as_handle<HandleOf<T>>(object.index_in(Handles<T>::table));
}

/// A handle that the application will free; the null handle for an empty `Ref`.
template <class T>
HandleOf<T> publish(const Ref<T>& object) {
  if (!object) return Handles<T>::null();
  const auto handle = as_handle<HandleOf<T>>(object.object()->index_in(Handles<T>::table));
  object.object()->hold();
  return handle;
}

/// Undoes one `publish`, and returns the null handle.
template <class T>
HandleOf<T> withdraw(T& object) {
  object.drop_hold();
  return Handles<T>::null();
}

/// Makes `object` what a constant of mpi.h names, until it dies. The caller keeps a `Ref` to it.
template <class T>
void predefine(T& object, HandleOf<T> constant) {
  object.predefine(Handles<T>::table, static_cast<std::uint32_t>(index_of(constant)));
}

}  // namespace halyard::mpi
