#pragma once

// What the PMIx client and the launcher's PMIx server have in common.

#include <pmix.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/owned.h"

namespace halyard::pmix {

/// How the names of the jobs of Halyard's own mpirun start.
inline constexpr std::string_view own_namespace_prefix = "halyard-";
/// A rank publishes these two together, for that mpirun to show.
inline constexpr const char* warning_topic_key = "halyard.warning.topic";
inline constexpr const char* warning_key = "halyard.warning";

/// Throws "cannot ACTION: REASON" unless `status` is a kind of success.
void check(pmix_status_t status, std::string_view action);

pmix_proc_t process(const std::string& job, pmix_rank_t rank);

/// An array of attributes, as PMIx calls take them. Values are copied.
class Attributes : Pinned {
 public:
  ~Attributes();

  void add(const char* key, const void* value, pmix_data_type_t type);
  void add_flag(const char* key) { add(key, nullptr, PMIX_BOOL); }
  void add_text(const char* key, const std::string& text) { add(key, text.c_str(), PMIX_STRING); }
  void add_count(const char* key, std::uint32_t count) { add(key, &count, PMIX_UINT32); }
  void add_array(const char* key, Attributes& items);

  pmix_info_t* data() { return items_.data(); }
  std::size_t size() const { return items_.size(); }

 private:
  std::vector<pmix_info_t> items_;
};

/// PMIx takes its parameters from the environment only. This sets those that the user has not, while it lives.
class ScopedDefaults : Pinned {
 public:
  ~ScopedDefaults();
  void set(const char* variable, const char* value);

 private:
  std::vector<const char*> added_;
};

}  // namespace halyard::pmix
