#include "mpi/datatype/datatype.h"

#include <algorithm>

#include "mpi/api/datatype.h"
#include "mpi/api/mpi_error.h"
#include "mpi/datatype/definition.h"
#include "mpi/datatype/reprieve.h"
#include "transport/layout/layout.h"

namespace halyard::mpi {

void Recipe::add_count(Count value) {
  if (width == Width::large) return large_counts.push_back(value);
  integers.push_back(static_cast<int>(value));
}

void Recipe::add_counts(Integers values) {
  for (std::size_t index = 0; index < values.size(); ++index) add_count(values[index]);
}

void Recipe::add_address(Count value) { (width == Width::large ? large_counts : addresses).push_back(value); }

void Recipe::add_addresses(Integers values) {
  for (std::size_t index = 0; index < values.size(); ++index) add_address(values[index]);
}

void Recipe::add_type(Datatype& type) {
  depth = std::max(depth, type.recipe().depth + 1);
  if (depth > deepest_nesting) {
    throw MpiError(MPI_ERR_TYPE, "the new datatype would be nested more than {} deep", deepest_nesting)
        .note("put all the parts into one MPI_Type_create_struct, rather than adding one at a time");
  }
  types.emplace_back(type);
}

Datatype::Datatype(std::shared_ptr<const Definition> definition)
    : size_(definition->map.size()),
      first_byte_(definition->map.piece.offset),
      extent_(definition->map.extent()),
      definition_(std::move(definition)) {}

Datatype::~Datatype() = default;

Count Datatype::lower_bound() const { return map().bounds.lower; }
Count Datatype::true_lower_bound() const { return map().true_bounds.lower; }
Count Datatype::true_extent() const { return map().true_bounds.upper - map().true_bounds.lower; }
const TypeMap& Datatype::map() const { return definition_->map; }
const Recipe& Datatype::recipe() const { return definition_->recipe; }

Labels& Datatype::labels() {
  if (!labels_) {
    labels_ = std::make_unique<Labels>();
    if (is_predefined()) labels_->name = standard_name(handle_of(*this));
  }
  return *labels_;
}

void Datatype::commit() {
  if (is_committed()) return;
  layout_ = std::make_shared<layout::Layout>(map().piece, extent_, map().signature);
  contiguous_count_ = layout_->contiguous_count();
}

Ref<Datatype> Datatype::alike(std::shared_ptr<const Definition> definition) const {
  auto type = make_ref<Datatype>(std::move(definition));
  type->layout_ = layout_;
  type->contiguous_count_ = contiguous_count_;
  return type;
}

Ref<Datatype> Datatype::duplicate(Recipe recipe) const {
  return alike(std::make_shared<Definition>(Definition{map(), std::move(recipe)}));
}

Ref<Datatype> Datatype::clone() const {
  auto type = alike(definition_);
  if (labels_) type->labels().name = labels_->name;
  return type;
}

Ref<Datatype> make_datatype(TypeMap map, Recipe recipe) {
  return make_ref<Datatype>(std::make_shared<Definition>(Definition{std::move(map), std::move(recipe)}));
}

void type_commit(Datatype& datatype) { datatype.commit(); }

void type_dup(Datatype& oldtype, MPI_Datatype& newtype) {
  Recipe recipe(MPI_COMBINER_DUP);
  recipe.add_type(oldtype);
  auto type = oldtype.duplicate(std::move(recipe));
  try {
    oldtype.labels().attributes.copy_to(owner_of(oldtype), type->labels().attributes);
  } catch (const Error&) {
    newtype = MPI_DATATYPE_NULL;
    type_free(*type);
    throw;
  }
  newtype = publish(type);
}

void type_free(Datatype& datatype) {
  if (datatype.recipe().is_permanent()) {
    const std::string_view name = standard_name(handle_of(datatype));
    throw MpiError(MPI_ERR_TYPE, "{} is predefined, and cannot be freed",
                   name.empty() ? "a Fortran kind's type" : name);
  }
  datatype.labels().attributes.clear(owner_of(datatype));
  Reprieve::grant(datatype);
}

}  // namespace halyard::mpi
