#pragma once

#include <memory>

#include "mpi/api/types.h"
#include "transport/layout/buffer.h"

namespace halyard::mpi {

struct Definition;
struct Labels;
struct Recipe;
struct TypeMap;

class Datatype : public Object {
 public:
  explicit Datatype(std::shared_ptr<const Definition> definition);
  ~Datatype() override;

  bool is_committed() const { return layout_ != nullptr; }
  Count size() const { return size_; }
  Count lower_bound() const;
  Count extent() const { return extent_; }
  Count true_lower_bound() const;
  Count true_extent() const;

  /// `count` elements of a committed datatype at `address`. It stays valid while this datatype lives.
  layout::Buffer buffer(const void* address, Count count) const {
    // Added as integers, since MPI_BOTTOM is a null pointer.
    const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(address) + static_cast<std::uintptr_t>(first_byte_);
    return {reinterpret_cast<std::byte*>(first), static_cast<std::size_t>(count * size_), layout_.get(),
            count <= contiguous_count_ ? layout::Buffer::Kind::contiguous : layout::Buffer::Kind::scattered};
  }

  const TypeMap& map() const;
  const Recipe& recipe() const;
  /// Its name and attributes.
  Labels& labels();

  void commit();
  /// A datatype with the same layout and state, made as `recipe` says.
  Ref<Datatype> duplicate(Recipe recipe) const;
  /// Another object for the same datatype, without its attributes.
  Ref<Datatype> clone() const;

 private:
  Ref<Datatype> alike(std::shared_ptr<const Definition> definition) const;

  Count size_;
  Count first_byte_;
  Count contiguous_count_ = 0;
  std::shared_ptr<const layout::Layout> layout_;
  Count extent_;
  std::shared_ptr<const Definition> definition_;
  std::unique_ptr<Labels> labels_;  ///< Made on first use.
};

/// Makes the predefined datatypes, once.
void start_datatypes();

}  // namespace halyard::mpi
