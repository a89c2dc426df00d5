#include "launcher/job/output.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <filesystem>

#include "launcher/host/process.h"
#include "runtime/bytes.h"
#include "runtime/error.h"

namespace halyard::launcher {
namespace {

/// Ranks are held up while more than this waits for a reader.
constexpr std::size_t backlog_limit = 1 * MiB;

bool standard_streams_coincide() {
  struct stat out {};
  struct stat err {};
  return ::fstat(STDOUT_FILENO, &out) == 0 && ::fstat(STDERR_FILENO, &err) == 0 && out.st_dev == err.st_dev &&
         out.st_ino == err.st_ino;
}

Descriptor create_file(const std::filesystem::path& path) {
  std::error_code problem;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), problem);
  if (problem) throw Error("cannot make the folder {}: {}", path.parent_path().string(), problem.message());
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!file) throw system_error("create " + path.string());
  return file;
}

}  // namespace

JobOutput::Console::Console(JobOutput& output, EventLoop& loop, Stream stream)
    : writer(loop, stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO,
             [&output, stream](int error) { output.progressed(stream, error); }),
      formatter(output.options_.style) {}

JobOutput::JobOutput(EventLoop& loop, const OutputOptions& options, int ranks, Listener& listener)
    : options_(options), listener_(listener), out_(*this, loop, Stream::out) {
  if (!standard_streams_coincide()) err_.emplace(*this, loop, Stream::err);
  if (!options.directory.empty() || !options.file_prefix.empty()) open_files(ranks);
  if (options.style.xml) print(out_, "<mpirun>\n");
}

void JobOutput::open_files(int ranks) {
  raise_open_file_limit();
  // As wide as the job's size, as Open MPI has it, so that the names sort by rank.
  const std::size_t width = std::to_string(ranks).size();
  const auto open = [&](int rank, Stream stream) {
    const std::string path =
        options_.directory.empty()
            ? format("{}.{:0{}}.{}", options_.file_prefix, rank, width, stream == Stream::out ? "out" : "err")
            : format("{}/1/rank.{:0{}}/{}", options_.directory, rank, width, stream_name(stream));
    return File{path, create_file(path), LineFormatter(options_.style)};
  };
  for (int rank = 0; rank < ranks; ++rank) files_.push_back({open(rank, Stream::out), open(rank, Stream::err)});
}

void JobOutput::write(const LineSource& source, std::string_view text) {
  if (options_.copy_to_console) {
    Console& console = console_for(source.stream);
    print(console, console.formatter.format(source, text));
  }
  if (files_.empty()) return;
  File& file = files_[source.rank][static_cast<std::size_t>(source.stream)];
  if (!write_all(file.descriptor.get(), file.formatter.format(source, text))) {
    listener_.output_failed({1, system_error("write to " + file.path).what()});
  }
}

void JobOutput::say(std::string_view message) {
  Console& console = err_ ? *err_ : out_;
  print(console, format("{}{}\n", console.mid_line ? "\n" : "", message));
}

void JobOutput::close(std::string_view message) {
  if (options_.style.xml) print(out_, "</mpirun>\n");
  if (!message.empty()) say(message);
}

bool JobOutput::is_flushed() const { return out_.writer.backlog() == 0 && (!err_ || err_->writer.backlog() == 0); }

JobOutput::Console& JobOutput::console_for(Stream stream) {
  // XML output is one document.
  return stream == Stream::err && err_ && !options_.style.xml ? *err_ : out_;
}

void JobOutput::print(Console& console, std::string_view text) {
  console.writer.write(text);
  console.mid_line = !text.ends_with('\n');
  check_congestion(console);
}

void JobOutput::progressed(Stream stream, int error) {
  check_congestion(stream == Stream::out ? out_ : *err_);
  if (error == EPIPE) {
    listener_.output_failed({128 + SIGPIPE, ""});  // Silent, like any command whose reader has seen enough.
  } else if (error != 0) {
    errno = error;
    listener_.output_failed({1, system_error(format("write to {}", stream_name(stream))).what()});
  }
  if (is_flushed()) listener_.output_flushed();
}

void JobOutput::check_congestion(Console& console) {
  const bool congested = console.writer.backlog() > backlog_limit;
  if (std::exchange(console.congested, congested) == congested) return;
  for (const Stream stream : {Stream::out, Stream::err}) {
    if (&console_for(stream) == &console) listener_.output_congested(stream, congested);
  }
}

}  // namespace halyard::launcher
