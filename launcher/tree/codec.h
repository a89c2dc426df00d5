#pragma once

#include <string>
#include <string_view>

#include "launcher/messages.h"

// A structure is sent as its fields in order. Numbers are little-endian and as wide as their type; a string or vector
// starts with its length in 32 bits, and a variant with its index in 8.
namespace halyard::launcher {

std::string encode(const Envelope& envelope);
std::string encode(const Ticket& ticket);

/// These throw unless the bytes are exactly one value, with every number in its range. Memory use is in proportion to
/// the bytes, whatever lengths they claim.
Envelope decode_envelope(std::string_view bytes);
Ticket decode_ticket(std::string_view bytes);

}  // namespace halyard::launcher
