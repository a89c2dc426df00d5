#include "mpi/info/info.h"

#include <algorithm>

#include "mpi/api/arguments.h"
#include "mpi/api/info.h"
#include "mpi/info/environment.h"

namespace halyard::mpi {
namespace {

auto has_key(std::string_view key) {
  return [key](const Info::Entry& entry) { return entry.key == key; };
}

std::string_view checked_key(std::string_view key) {
  if (key.empty() || key.size() >= MPI_MAX_INFO_KEY) {
    throw MpiError(MPI_ERR_INFO_KEY, "the key has {} characters, but must have 1 to {}", key.size(),
                   MPI_MAX_INFO_KEY - 1);
  }
  return key;
}

void require_changeable(const Info& info) {
  if (info.is_predefined()) throw MpiError(MPI_ERR_INFO, "MPI_INFO_ENV cannot be changed or freed");
}

}  // namespace

const Info::Entries& Info::entries() const { return is_predefined() ? environment_entries() : entries_; }

std::optional<std::string_view> Info::get(std::string_view key) const {
  const Entries& all = entries();
  const auto found = std::find_if(all.begin(), all.end(), has_key(key));
  if (found == all.end()) return std::nullopt;
  return found->value;
}

void Info::set(std::string_view key, std::string_view value) {
  const auto found = std::find_if(entries_.begin(), entries_.end(), has_key(key));
  if (found == entries_.end()) {
    entries_.push_back({std::string(key), std::string(value)});
  } else {
    found->value = value;
  }
}

bool Info::erase(std::string_view key) { return std::erase_if(entries_, has_key(key)) != 0; }

Ref<Info> info_create() { return make_ref<Info>(); }

Ref<Info> info_dup(Info& info) { return make_ref<Info>(info.entries()); }

void info_free(Info& info) { require_changeable(info); }

void info_set(Info& info, std::string_view key, std::string_view value) {
  require_changeable(info);
  if (value.size() > MPI_MAX_INFO_VAL) {
    throw MpiError(MPI_ERR_INFO_VALUE, "the value has {} characters, but may have at most {}", value.size(),
                   MPI_MAX_INFO_VAL);
  }
  info.set(checked_key(key), value);
}

void info_delete(Info& info, std::string_view key) {
  require_changeable(info);
  if (!info.erase(checked_key(key))) throw MpiError(MPI_ERR_INFO_NOKEY, "the info object has no key '{}'", key);
}

bool info_get_string(Info& info, std::string_view key, int& buflen, char* value) {
  const auto space = checked_array(value, not_negative(buflen, "buflen", MPI_ERR_ARG), "value");
  const auto found = info.get(checked_key(key));
  if (!found) return false;
  copy_string(*found, space);
  buflen = static_cast<int>(found->size()) + 1;
  return true;
}

int info_get_nkeys(Info& info) { return static_cast<int>(info.entries().size()); }

void info_get_nthkey(Info& info, int n, std::span<char> key) {
  const int keys = info_get_nkeys(info);
  if (n < 0 || n >= keys) throw MpiError(MPI_ERR_ARG, "n is {}, but the info object has {} keys", n, keys);
  copy_string(info.entries()[n].key, key);
}

bool info_get(Info& info, std::string_view key, int valuelen, char* value) {
  int buflen = std::min(valuelen, MPI_MAX_INFO_VAL) + 1;
  return info_get_string(info, key, buflen, value);
}

bool info_get_valuelen(Info& info, std::string_view key, int& valuelen) {
  const auto found = info.get(checked_key(key));
  if (found) valuelen = static_cast<int>(found->size());
  return found.has_value();
}

}  // namespace halyard::mpi
