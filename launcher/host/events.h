#pragma once

#include <string>
#include <string_view>

namespace halyard::launcher {

enum class Stream { out, err };

/// How a process ended.
struct Exit {
  bool by_signal = false;
  int code = 0;  ///< The signal, or the exit status.
};

/// What a host tells whoever decides for the job, always from the event loop. A rank's events come in the order in
/// which they happened, except that its output may trail its exit.
class HostEvents {
 public:
  virtual void rank_started(int rank, int process_id) = 0;
  virtual void rank_connected(int rank) = 0;
  virtual void rank_finalized(int rank) = 0;
  virtual void rank_aborted(int rank, int code, const std::string& message) = 0;
  virtual void rank_exited(int rank, Exit exit) = 0;
  /// Whole lines, unless the rank paused in the middle of one or overran the longest that is held back.
  virtual void output(int rank, Stream stream, std::string_view text) = 0;
  /// The ranks have taken all the input so far and could take more.
  virtual void input_wanted() = 0;
  /// Some rank could not be started, nor will any more be.
  virtual void start_failed(int status, const std::string& message) = 0;
  /// The last event: every process is gone and all output delivered.
  virtual void host_finished() = 0;

 protected:
  ~HostEvents() = default;
};

}  // namespace halyard::launcher
