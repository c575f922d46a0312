#include "app/instruction_sets.hpp"

#include <cstdio>
#include <cstdlib>

#include "base/errors.hpp"

/// For functions that must run on any x86 CPU. They may call only each other and the C library,
/// since even an inline function of C++'s is compiled for MODQCD_ARCH.
#ifdef __x86_64__
#define MODQCD_ANY_CPU __attribute__((target("no-sse3,no-bmi,no-bmi2")))
#else
#define MODQCD_ANY_CPU
#endif

namespace modqcd::app {
namespace {

/// Calls `visit(name, is_present)` for the extensions that compilers use unasked.
template <class Visit>
MODQCD_ANY_CPU void for_each_needed([[maybe_unused]] const Visit& visit) {
#ifdef __x86_64__
  __builtin_cpu_init();
#endif
#ifdef __SSE4_2__
  visit("sse4.2", __builtin_cpu_supports("sse4.2"));
#endif
#if defined(__SSE4A__) && defined(__clang__)  // only AMD has it, and GCC does not use it
  visit("sse4a", __builtin_cpu_supports("sse4a"));
#endif
#ifdef __AVX__
  visit("avx", __builtin_cpu_supports("avx"));
#endif
#ifdef __AVX2__
  visit("avx2", __builtin_cpu_supports("avx2"));
#endif
#ifdef __FMA__
  visit("fma", __builtin_cpu_supports("fma"));
#endif
#ifdef __BMI2__
  visit("bmi2", __builtin_cpu_supports("bmi2"));
#endif
#ifdef __AVX512F__
  visit("avx512f", __builtin_cpu_supports("avx512f"));
#endif
#ifdef __AVX512VL__
  visit("avx512vl", __builtin_cpu_supports("avx512vl"));
#endif
#ifdef __AVX512VBMI__
  visit("avx512vbmi", __builtin_cpu_supports("avx512vbmi"));
#endif
#if defined(__AVX512FP16__) && !defined(__clang__)  // Clang 14 cannot ask for it
  visit("avx512fp16", __builtin_cpu_supports("avx512fp16"));
#endif
}

MODQCD_ANY_CPU void require(const char* name, bool is_present) {
  if (is_present) return;
  std::fputs("modqcd: error: this program was built for CPUs with ", stderr);
  std::fputs(name, stderr);
  std::fputs(", which this one lacks; build it here, or name this CPU with -DMODQCD_ARCH\n",
             stderr);
  std::_Exit(static_cast<int>(ExitStatus::failed));
}

/// With this priority it runs before the constructors of global objects.
MODQCD_ANY_CPU __attribute__((constructor(101))) void check_cpu() {
  for_each_needed(require);
}

}  // namespace

std::string needed_instruction_sets() {
  std::string names;
  for_each_needed([&](const char* name, bool /*is_present*/) {
    names.append(names.empty() ? "" : " ").append(name);
  });
  return names;
}

}  // namespace modqcd::app
