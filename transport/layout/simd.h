#pragma once

namespace halyard::layout {

/// The vector instructions that copy loops and reductions may use. `avx512` is Ice Lake's and Zen 4's set.
enum class Simd { baseline, avx2, avx512 };

/// The widest that both the processor and the last `limit_simd` allow.
Simd usable_simd();
/// Affects only the loops that are chosen afterwards.
void limit_simd(Simd widest);

}  // namespace halyard::layout

#define HALYARD_AVX2 gnu::target("avx2")
#define HALYARD_AVX512 gnu::target("avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2")
