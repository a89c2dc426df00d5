#include "transport/pml/network/link_header.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace halyard::pml::network {

std::uint64_t checksum_of(Bytes headers, Bytes payload) {
  const std::uint64_t of_payload = payload.empty() ? 0 : XXH3_64bits(payload.data(), payload.size());
  return XXH3_64bits_withSeed(headers.data(), headers.size(), of_payload);
}

}  // namespace halyard::pml::network
