#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "launcher/job/line_format.h"
#include "launcher/job/referee.h"
#include "launcher/job/writer.h"

namespace halyard::launcher {

struct OutputOptions {
  LineStyle style;
  std::string directory;    ///< If set, each rank's output also goes to DIRECTORY/1/rank.N/stdout and stderr.
  std::string file_prefix;  ///< If set, it also goes to PREFIX.N.out and PREFIX.N.err.
  bool copy_to_console = true;
};

/// Takes the ranks' output to where the user wants it.
class JobOutput : Pinned {
 public:
  class Listener {
   public:
    /// The reader of a stream has fallen behind, or has caught up.
    virtual void output_congested(Stream stream, bool congested) = 0;
    virtual void output_failed(Failure failure) = 0;
    /// Everything so far has been written.
    virtual void output_flushed() = 0;

   protected:
    ~Listener() = default;
  };

  /// Makes the per-rank files, so that a bad path is found before any rank starts.
  JobOutput(EventLoop& loop, const OutputOptions& options, int ranks, Listener& listener);

  void write(const LineSource& source, std::string_view text);
  /// Prints a line of the launcher's own on stderr.
  void say(std::string_view message);
  /// Ends the output, with the launcher's last words on stderr if there are any.
  void close(std::string_view message);
  bool is_flushed() const;

 private:
  struct Console {
    Console(JobOutput& output, EventLoop& loop, Stream stream);

    Writer writer;
    LineFormatter formatter;
    bool congested = false;
    bool mid_line = false;
  };
  struct File {
    std::string path;
    Descriptor descriptor;
    LineFormatter formatter;
  };

  void open_files(int ranks);
  Console& console_for(Stream stream);
  void print(Console& console, std::string_view text);
  void progressed(Stream stream, int error);
  void check_congestion(Console& console);

  const OutputOptions options_;
  Listener& listener_;
  Console out_;
  std::optional<Console> err_;  ///< Empty if it is the same file as stdout, where one writer keeps lines whole.
  std::vector<std::array<File, 2>> files_;  ///< By rank and `Stream`.
};

}  // namespace halyard::launcher
