#include "transport/layout/simd.h"

#include <algorithm>

namespace halyard::layout {
namespace {

Simd limit = Simd::avx512;

Simd supported_simd() {
#ifdef __x86_64__
  // Every processor with VBMI2 has the other parts of HALYARD_AVX512, and keeps its clock speed when it uses them.
  if (__builtin_cpu_supports("avx512vbmi2")) return Simd::avx512;
  if (__builtin_cpu_supports("avx2")) return Simd::avx2;
#endif
  return Simd::baseline;
}

}  // namespace

Simd usable_simd() { return std::min(supported_simd(), limit); }

void limit_simd(Simd widest) { limit = widest; }

}  // namespace halyard::layout
