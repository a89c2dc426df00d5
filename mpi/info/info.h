#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mpi/api/types.h"

namespace halyard::mpi {

/// Keys and their values, in the order in which the keys were first set.
class Info : public Object {
 public:
  struct Entry {
    std::string key;
    std::string value;
  };
  using Entries = std::vector<Entry>;

  explicit Info(Entries entries = {}) : entries_(std::move(entries)) {}

  const Entries& entries() const;
  std::optional<std::string_view> get(std::string_view key) const;
  void set(std::string_view key, std::string_view value);
  /// Whether the key was there.
  bool erase(std::string_view key);

 private:
  Entries entries_;
};

}  // namespace halyard::mpi
