#include "launcher/host/process.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "launcher/host/executable.h"

namespace halyard::launcher {
namespace {

enum class Step { none, prepare, enter_directory, bind, execute };

std::vector<cpu_set_t> cpu_mask(const std::vector<int>& cpus) {
  if (cpus.empty()) return {};
  std::vector<cpu_set_t> mask(*std::max_element(cpus.begin(), cpus.end()) / CPU_SETSIZE + 1);
  for (const int cpu : cpus) CPU_SET_S(cpu, mask.size() * sizeof(cpu_set_t), mask.data());
  return mask;
}

/// Why a file that exists, with execute permission, did not run.
Error exec_error(const std::string& file) {
  const int reason = errno;
  Error error = system_error(format("run '{}'", file));
  if (reason == ENOENT) return std::move(error).note("the interpreter or loader that it names is missing");
  if (reason == ENOEXEC) return std::move(error).note("it is neither built for this host nor a script with a #! line");
  return error;
}

/// Until it execs, the child borrows the parent's memory and may only make system calls. All that it needs is made
/// ready here beforehand.
class Child {
 public:
  Child(const ProcessSetup& setup, int lifeline) : setup_(setup), lifeline_(lifeline) {}

  /// vfork, because fork would copy page tables for each rank, and posix_spawn can neither bind nor set a death signal.
  [[gnu::noinline]] pid_t start() {
    const pid_t id = ::vfork();
    if (id != 0) return id;
    failed_step_ = become_program();
    failure_ = errno;
    ::_exit(StartError::not_executable);
  }

  bool failed() const { return failed_step_ != Step::none; }

  [[noreturn]] void throw_failure() const {
    errno = failure_;
    if (failed_step_ == Step::prepare) throw system_error("set up a process");
    if (failed_step_ == Step::enter_directory) throw system_error("enter the working directory " + setup_.directory);
    if (failed_step_ == Step::bind) {
      throw system_error(format("bind to CPU {}", setup_.cpus.front())).note("--bind-to none leaves ranks unbound");
    }
    throw StartError(StartError::not_executable, exec_error(setup_.file));
  }

 private:
  /// Returns only on failure.
  Step become_program() const {
    if (!tie_to_parent() || !arrange_descriptors()) return Step::prepare;
    if (::chdir(setup_.directory.c_str()) != 0) return Step::enter_directory;
    if (!mask_.empty() && ::sched_setaffinity(0, mask_.size() * sizeof(cpu_set_t), mask_.data()) != 0)
      return Step::bind;
    sigset_t no_signals;
    sigemptyset(&no_signals);
    ::sigprocmask(SIG_SETMASK, &no_signals, nullptr);
    ::execve(setup_.file.c_str(), arguments_.data(), environment_.data());
    return Step::execute;
  }

  /// The death signal reaches only this process, which may be a script that starts the real program. The lifeline is a
  /// pipe that nobody writes to: when the parent's end closes, the kernel's notice of it is a SIGKILL to the whole
  /// group.
  bool tie_to_parent() const {
    if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent_) return false;
    if (!setup_.leads_group) return true;
    return ::setpgid(0, 0) == 0 && ::fcntl(lifeline_, F_SETOWN, -::getpid()) == 0 &&
           ::fcntl(lifeline_, F_SETSIG, SIGKILL) == 0 && ::fcntl(lifeline_, F_SETFL, O_ASYNC) == 0 &&
           ::fcntl(lifeline_, F_SETFD, 0) == 0;
  }

  bool arrange_descriptors() const {
    for (int stream = 0; stream < 3; ++stream) {
      if (::dup2(setup_.standard_streams[stream], stream) < 0) return false;
    }
    // PMIx does not mark the sockets of earlier ranks to be closed on exec.
    ::close_range(3, lifeline_ - 1, 0);
    ::close_range(lifeline_ + 1, ~0U, 0);
    return ::setrlimit(RLIMIT_NOFILE, &open_files_) == 0;
  }

  const ProcessSetup& setup_;
  const int lifeline_;
  const pid_t parent_ = ::getpid();
  const rlimit open_files_ = raise_open_file_limit();
  const std::vector<char*> arguments_ = exec_array(setup_.command);
  const std::vector<char*> environment_ = exec_array(setup_.environment);
  const std::vector<cpu_set_t> mask_ = cpu_mask(setup_.cpus);
  volatile Step failed_step_ = Step::none;
  volatile int failure_ = 0;
};

}  // namespace

Pipe::Pipe() {
  int ends[2];
  if (::pipe2(ends, O_CLOEXEC) != 0) throw system_error("make a pipe");
  reader = Descriptor(ends[0]);
  writer = Descriptor(ends[1]);
}

void make_nonblocking(const Descriptor& descriptor) {
  if (::fcntl(descriptor.get(), F_SETFL, O_NONBLOCK) != 0) throw system_error("make a pipe nonblocking");
}

rlimit raise_open_file_limit() {
  static const rlimit inherited = [] {
    rlimit limit{};
    ::getrlimit(RLIMIT_NOFILE, &limit);
    const rlimit raised{.rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &raised);
    return limit;
  }();
  return inherited;
}

Process::Process(const ProcessSetup& setup) : leads_group_(setup.leads_group) {
  Pipe lifeline;
  Child child(setup, lifeline.reader.get());
  id_ = child.start();
  if (id_ < 0) throw system_error("start a process").note("see 'ulimit -u', and the memory that is free");
  if (child.failed()) {
    ::waitpid(id_, nullptr, 0);
    child.throw_failure();
  }
  lifeline_ = std::move(lifeline.writer);
}

Process::~Process() { signal_group(SIGKILL); }

void Process::signal_group(int signal) {
  // Once the child is reaped and its group empty, the number may go to a stranger.
  if (reaped_ && !group_gone_) group_gone_ = ::kill(id_, 0) == 0;
  if (!group_gone_ && ::kill(-id_, signal) != 0) group_gone_ = reaped_;
  // A child that has left its group is still ours to end.
  if (!reaped_ && (signal == SIGKILL || !leads_group_)) ::kill(id_, signal);
}

bool Process::has_group() {
  signal_group(0);
  return !group_gone_;
}

void Process::mark_reaped() {
  reaped_ = true;
  group_gone_ = ::kill(-id_, 0) != 0;
}

}  // namespace halyard::launcher
