// Categories follow from the names, which start with a framework and, in some frameworks, a component.

#include "mpi/api/tool.h"
#include "mpi/tool/items.h"
#include "runtime/words.h"

namespace halyard::mpi {
namespace tool {
namespace {

struct Category : Item {
  std::vector<int> controls = {};
  std::vector<int> measures = {};
  std::vector<int> events = {};
  std::vector<int> categories = {};
};

/// The index of that category, which is added if it is new.
int category_named(std::vector<Category>& list, const std::string& name, std::string_view noun) {
  if (std::ranges::count(list, name, &Category::name) == 0) {
    list.push_back({{name, halyard::format("Variables and events of the {} {}", noun, name)}});
  }
  return index_named(list, name);
}

Category& category_of(std::vector<Category>& list, const Item& item) {
  const std::vector<std::string_view> words = split(item.name, "_");
  const int framework = category_named(list, std::string(words[0]), "framework");
  if (words.size() < 3 || (words[0] != "btl" && words[0] != "coll")) return list[framework];
  const int component = category_named(list, halyard::format("{}_{}", words[0], words[1]), "component");
  if (std::ranges::count(list[framework].categories, component) == 0) list[framework].categories.push_back(component);
  return list[component];
}

std::vector<Category> list_categories() {
  std::vector<Category> list;
  const auto sort_in = [&](const auto& items, std::vector<int> Category::*members) {
    for (int index = 0; index < std::ssize(items); ++index) (category_of(list, items[index]).*members).push_back(index);
  };
  sort_in(controls(), &Category::controls);
  sort_in(measures(), &Category::measures);
  sort_in(event_types(), &Category::events);
  return list;
}

const std::vector<Category>& categories() {
  static const auto* const list = new std::vector(list_categories());
  return *list;
}

void put_members(int index, std::vector<int> Category::*members, std::span<int> output) {
  const std::vector<int>& indices = item_at(categories(), index).*members;
  std::copy_n(indices.begin(), std::min(indices.size(), output.size()), output.begin());
}

}  // namespace
}  // namespace tool

int t_category_get_num() { return static_cast<int>(tool::categories().size()); }

int t_category_get_index(std::string_view name) { return tool::index_named(tool::categories(), name); }

void t_category_get_info(int cat_index, char* name, int* name_len, char* desc, int* desc_len, int* num_cvars,
                         int* num_pvars, int* num_categories) {
  const tool::Category& category = tool::item_at(tool::categories(), cat_index);
  tool::put_item(category, {name, name_len, desc, desc_len});
  tool::put(num_cvars, static_cast<int>(category.controls.size()));
  tool::put(num_pvars, static_cast<int>(category.measures.size()));
  tool::put(num_categories, static_cast<int>(category.categories.size()));
}

int t_category_get_num_events(int cat_index) {
  return static_cast<int>(tool::item_at(tool::categories(), cat_index).events.size());
}

void t_category_get_cvars(int cat_index, int /*len*/, std::span<int> indices) {
  tool::put_members(cat_index, &tool::Category::controls, indices);
}

void t_category_get_pvars(int cat_index, int /*len*/, std::span<int> indices) {
  tool::put_members(cat_index, &tool::Category::measures, indices);
}

void t_category_get_events(int cat_index, int /*len*/, std::span<int> indices) {
  tool::put_members(cat_index, &tool::Category::events, indices);
}

void t_category_get_categories(int cat_index, int /*len*/, std::span<int> indices) {
  tool::put_members(cat_index, &tool::Category::categories, indices);
}

// Everything is linked in, so the categories never change.
int t_category_changed() { return 0; }

}  // namespace halyard::mpi
