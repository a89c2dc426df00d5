#include "launcher/tree/ticket.h"

#include "launcher/installation.h"
#include "launcher/tree/codec.h"
#include "runtime/error.h"
#include "runtime/secret.h"
#include "runtime/words.h"

namespace halyard::launcher {
namespace {

std::string own_version() { return format("{}/{}", configured.version, protocol_version); }

}  // namespace

Token random_token() { return random_value<Token>(); }

std::string ticket_line(const Ticket& ticket) {
  std::string line = format("halyard {} ", own_version());
  for (const char byte : encode(ticket)) line += format("{:02x}", static_cast<unsigned char>(byte));
  return line + "\n";
}

Ticket parse_ticket(std::string_view line) {
  const std::vector<std::string_view> words = split(trim(line), " ");
  if (words.size() != 3 || words[0] != "halyard") {
    throw Error("standard input holds no ticket for a job")
        .note("mpirun starts this program; the remote shell must pass its input on, which 'ssh -n' does not");
  }
  if (words[1] != own_version()) {
    throw Error("this is Halyard {}, but mpirun is {}", own_version(), quote(words[1]))
        .note("install the same version on every host");
  }
  std::string bytes;
  for (std::size_t at = 0; at < words[2].size(); at += 2) {
    const auto byte = parse_integer<std::uint8_t>(words[2].substr(at, 2), 16);
    if (!byte) throw Error("the ticket on standard input is damaged");
    bytes += static_cast<char>(*byte);
  }
  return decode_ticket(bytes);
}

}  // namespace halyard::launcher
