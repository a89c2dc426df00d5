#pragma once

#include <cstddef>

namespace halyard::test {

/// From now on, what this process reads from sockets has a wrong bit about once in so many bytes. 0 stops that.
void flip_bits(std::size_t mean_gap);
int bits_flipped();

}  // namespace halyard::test
