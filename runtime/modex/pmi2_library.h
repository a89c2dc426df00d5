#pragma once

#include <optional>
#include <string>

namespace halyard::pmi2 {

/// A session with Slurm's libpmi2, which is loaded only now, so that other jobs neither need it nor pay for it.
class Library {
 public:
  /// What a value may hold, with room for the NUL that some servers count.
  static constexpr std::size_t value_limit = 1023;

  Library();

  int rank() const { return rank_; }
  int size() const { return size_; }
  std::string job_id() const;
  std::optional<std::string> job_attribute(const char* name) const;

  /// Visible to the whole job after the next fence.
  void put(const std::string& key, const std::string& value) const;
  void fence() const;
  std::optional<std::string> get(const std::string& key) const;

  /// Visible to this node at once. Of two values for one key, Slurm keeps the first.
  void put_on_node(const std::string& key, const std::string& value) const;
  std::string wait_on_node(const std::string& key) const;

  void finalize() const;
  /// Has the launcher kill every rank. `status` is not 0. It may return.
  void abort(int status) const;

 private:
  template <class Function>
  Function* find(const char* name) const;

  void* handle_;
  int rank_ = 0;
  int size_ = 0;
};

}  // namespace halyard::pmi2
