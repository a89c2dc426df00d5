#include "runtime/modex/support.h"

#include <sys/utsname.h>

#include "runtime/error.h"

namespace halyard {

std::string this_host_name() {
  utsname names{};
  if (::uname(&names) != 0) throw system_error("read this host's name");
  return names.nodename;
}

int abort_status(int code) {
  const int low_byte = code & 0xff;
  return low_byte != 0 ? low_byte : 1;
}

}  // namespace halyard
