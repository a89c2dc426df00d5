#include "launcher/reaper.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>

namespace halyard::launcher {

Reaper::Reaper(EventLoop& loop, Action reaped)
    : reaped_(std::move(reaped)), watch_(loop, {SIGCHLD}, [this](int) { reap(); }) {
  std::signal(SIGCHLD, SIG_DFL);       // If it was inherited ignored, the kernel would discard exit statuses.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);  // So that the end of a rank's orphan is an event here too.
}

void Reaper::reap() {
  int status = 0;
  for (pid_t child = 0; (child = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    const auto entry = expected_.extract(child);
    if (entry.empty()) continue;  // An orphan, or inherited from a script that exec'd the launcher.
    entry.mapped()(WIFSIGNALED(status) ? Exit{.by_signal = true, .code = WTERMSIG(status)}
                                       : Exit{.code = WEXITSTATUS(status)});
  }
  reaped_();
}

}  // namespace halyard::launcher
