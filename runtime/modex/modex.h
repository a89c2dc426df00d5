#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/bytes.h"

namespace halyard {

/// Two fields, packed one by one, so that hosts of either byte order agree on it.
struct ProcessName {
  std::uint32_t job = 0;
  std::uint32_t rank = 0;
  auto operator<=>(const ProcessName&) const = default;
};

/// What the launcher tells a process about itself.
struct JobInfo {
  ProcessName self;
  int size = 1;
  int universe_size = 1;
  int app_number = 0;
  std::vector<int> local_ranks;  ///< The job's ranks on this host that are like `self`, ascending, with `self`.
  std::string host_name;
  /// Whether the ranks may differ in their `Representation`. All give the same answer, once they have exchanged.
  bool is_mixed = false;
};

/// A process's link to its launcher, over which ranks swap endpoint data.
class Modex {
 public:
  /// PMIx or PMI2, if a launcher offers one; otherwise this process is a job of one.
  static std::unique_ptr<Modex> connect();

  virtual ~Modex() = default;
  virtual const JobInfo& job() const = 0;
  virtual void put(std::string_view key, Bytes value) = 0;
  /// Collective over the job. Afterwards `get` sees what every rank has put.
  virtual void exchange() = 0;
  /// Empty if that process has put nothing under `key`.
  virtual std::optional<std::vector<std::byte>> get(ProcessName process, std::string_view key) = 0;
  /// Shows the user a warning. Halyard's mpirun shows only the job's first on each topic.
  virtual void warn(std::string_view topic, std::string_view message);
  /// Tells the launcher that this process ends in good order. Exiting without it fails the job.
  virtual void finish() = 0;
  /// Ends the whole job, never with status 0. The user sees one message, however many ranks abort.
  [[noreturn]] virtual void abort(int status, std::string_view message) = 0;
};

}  // namespace halyard
