#pragma once

#include <string>

// What a host tells whoever decides for the job. A rank's events come in the order in which they happened, except that
// its output may trail its exit.
namespace halyard::launcher {

enum class Stream { out, err };

/// How a process ended.
struct Exit {
  bool by_signal = false;
  int code = 0;  ///< The signal, or the exit status.
};

/// Every program of this host has been found, and its ranks can be started.
struct Prepared {};

struct RankStarted {
  int rank;
  int process_id;
};

struct RankConnected {
  int rank;
};

struct RankFinalized {
  int rank;
};

struct RankAborted {
  int rank;
  int code;
  std::string message;
};

struct RankExited {
  int rank;
  Exit exit;
};

/// Whole lines, unless the rank paused in the middle of one or overran the longest that is held back.
struct Output {
  int rank;
  Stream stream;
  std::string text;
};

struct Warning {
  std::string topic;
  std::string message;
};

/// The ranks have taken all the input so far. A host that wants more says this once for each piece.
struct InputTaken {
  bool wants_more;
};

/// The host cannot do what it was told to.
struct Failed {
  int status;
  std::string message;
};

/// The last event: every process is gone and all output delivered.
struct Finished {};

}  // namespace halyard::launcher
