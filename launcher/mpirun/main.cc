// mpirun, also installed as mpiexec.

#include <fcntl.h>

#include <cerrno>
#include <cstdio>

#include "launcher/installation.h"
#include "launcher/job/job.h"
#include "launcher/mpirun/command_line.h"
#include "launcher/mpirun/options.h"
#include "launcher/mpirun/report.h"
#include "launcher/mpirun/settings.h"
#include "launcher/mpirun/survey.h"
#include "runtime/error.h"

namespace halyard::launcher {
namespace {

using Purpose = Invocation::Purpose;

/// If a standard stream was closed, the next descriptor opened would stand in for it.
void fill_standard_streams() {
  for (int stream = 0; stream < 3; ++stream) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDWR);
  }
}

int run(Invocation invocation) {
  if (invocation.purpose == Purpose::help || invocation.purpose == Purpose::version) {
    print(invocation.purpose == Purpose::help
              ? help_text()
              : format("{} (Halyard) {}\n", program_invocation_short_name, configured.version));
    return 0;
  }
  apply_settings(invocation);
  if (invocation.purpose == Purpose::place_only && !invocation.displays.any()) invocation.displays.map = true;
  Survey survey(invocation);
  if (!invocation.report_pid.empty()) report_process_id(invocation.report_pid);
  return invocation.purpose == Purpose::place_only ? 0 : run_job(survey, invocation.job);
}

}  // namespace
}  // namespace halyard::launcher

int main(int count, char** words) {
  using namespace halyard::launcher;
  try {
    fill_standard_streams();
    return run(parse_command_line({words + 1, words + count}));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", program_invocation_short_name, error.what());
    return 1;
  }
}
