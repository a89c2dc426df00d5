#pragma once

#include <cstddef>
#include <new>
#include <utility>

namespace halyard::mpi {

/// A base that makes `new` and `delete` of a final class `T` a few instructions, by keeping freed ones for reuse.
/// Guarded by the library lock.
template <class T>
class Pooled {
 public:
  static void* operator new(std::size_t size) {
    if (spare_ == nullptr) [[unlikely]]
      return ::operator new(size);
    --spare_count_;
    return std::exchange(spare_, spare_->next);
  }

  static void operator delete(void* storage) {
    if (spare_count_ == most_spares) [[unlikely]]
      return ::operator delete(storage);
    ++spare_count_;
    spare_ = ::new (storage) Spare{spare_};
  }

 private:
  struct Spare {
    Spare* next;
  };

#if defined(__SANITIZE_ADDRESS__)
  static constexpr int most_spares = 0;
#else
  static constexpr int most_spares = 16384;
#endif
  static inline constinit Spare* spare_ = nullptr;
  static inline constinit int spare_count_ = 0;
};

}  // namespace halyard::mpi
