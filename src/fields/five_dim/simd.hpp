#pragma once

#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

#include "fields/back_end/gpu_vendor.hpp"

/// Short vectors by the compiler's vector extensions, and all that the solver knows of particular
/// CPUs. A vector of one lane is a plain number, which is what a GPU thread works on.
#if defined(MODQCD_FOR_GPU)
#define MODQCD_SIMD_BYTES 0
#elif defined(__AVX512F__)
#define MODQCD_SIMD_BYTES 64
#elif defined(__AVX__)
#define MODQCD_SIMD_BYTES 32
#else
#define MODQCD_SIMD_BYTES 16
#endif

/// Write MODQCD_INLINE after the parameters of a kernel's lambda, since GCC does not inline the
/// large ones by itself.
#if MODQCD_SIMD_BYTES > 0
#define MODQCD_INLINE __attribute__((always_inline))
#else
#define MODQCD_INLINE
#endif

namespace modqcd::simd {

inline constexpr int register_bytes = MODQCD_SIMD_BYTES;
inline constexpr bool enabled = register_bytes > 0;

template <class T, int Lanes>
struct VectorOf {
  using Type __attribute__((vector_size(Lanes * sizeof(T)))) = T;
};
template <class T>
struct VectorOf<T, 1> {
  using Type = T;
};
template <class T, int Lanes>
using Vector = typename VectorOf<T, Lanes>::Type;

/// For a struct of vectors that a GPU thread should move 16 bytes at a time.
template <class V>
inline constexpr std::size_t alignment = alignof(V) > 16 ? alignof(V) : 16;

template <class V>
inline constexpr bool is_scalar = std::is_arithmetic_v<V>;

template <class Body, int... I>
KOKKOS_FORCEINLINE_FUNCTION void unrolled(const Body& body, std::integer_sequence<int, I...>) {
  (body(std::integral_constant<int, I>{}), ...);
}

/// A loop whose index is a compile-time constant, so that arrays stay in registers.
template <int Count, class Body>
KOKKOS_FORCEINLINE_FUNCTION void unrolled(const Body& body) {
  unrolled(body, std::make_integer_sequence<int, Count>{});
}

template <class V>
KOKKOS_FORCEINLINE_FUNCTION auto lane(const V& v, [[maybe_unused]] int index) {
  if constexpr (is_scalar<V>) {
    return v;
  } else {
    return v[index];
  }
}

template <class V, class LaneValue, int... I>
KOKKOS_FORCEINLINE_FUNCTION V generate(const LaneValue& value, std::integer_sequence<int, I...>) {
  return V{static_cast<decltype(lane(V{}, 0))>(value(I))...};
}

/// The vector whose lane i is value(i).
template <class V, class LaneValue>
KOKKOS_FORCEINLINE_FUNCTION V generate(const LaneValue& value) {
  constexpr int lanes = sizeof(V) / sizeof(lane(V{}, 0));
  return generate<V>(value, std::make_integer_sequence<int, lanes>{});
}

template <class V>
KOKKOS_FORCEINLINE_FUNCTION V broadcast(double value) {
  return generate<V>([&](int) { return value; });
}

/// Lane i of the result is lane i + Shift of v, cyclically.
template <int Shift, class V>
KOKKOS_FORCEINLINE_FUNCTION V rotate(const V& v) {
  return generate<V>(
      [&](int i) { return lane(v, (i + Shift) % (sizeof(V) / sizeof(lane(v, 0)))); });
}

/// Lane i of the result is lane i xor Mask of v.
template <int Mask, class V>
KOKKOS_FORCEINLINE_FUNCTION V swap_lanes(const V& v) {
  return generate<V>([&](int i) { return lane(v, i ^ Mask); });
}

/// Fills a vector with copies of a shorter one in memory. On x86 that is a single load, which the
/// compilers do not find by themselves.
template <class V, class Short>
KOKKOS_FORCEINLINE_FUNCTION V repeat(const Short& v) {
  if constexpr (sizeof(V) == sizeof(Short)) {
    return v;
  } else {
    V result;
#if MODQCD_SIMD_BYTES == 64
    if constexpr (sizeof(Short) == 16) asm("vbroadcastf32x4 %1, %0" : "=v"(result) : "m"(v));
    if constexpr (sizeof(Short) == 32) asm("vbroadcastf64x4 %1, %0" : "=v"(result) : "m"(v));
#elif MODQCD_SIMD_BYTES == 32
    asm("vbroadcastf128 %1, %0" : "=x"(result) : "m"(v));
#else
    result = generate<V>([&](int i) { return lane(v, i % (sizeof v / sizeof(lane(v, 0)))); });
#endif
    return result;
  }
}

template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To convert(const From& v) {
#if MODQCD_SIMD_BYTES > 0
  if constexpr (!is_scalar<From>) {
    return __builtin_convertvector(v, To);
  } else
#endif
  {
    return static_cast<To>(v);
  }
}

template <class To, class From>
KOKKOS_FORCEINLINE_FUNCTION To bit_cast(const From& v) {
  static_assert(sizeof(To) == sizeof(From));
  To result;
  memcpy(&result, &v, sizeof result);
  return result;
}

/// max(|a|, |b|) in each lane, in single precision.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V max_magnitude(const V& a, const V& b) {
  if constexpr (is_scalar<V>) {
    return fmaxf(fabsf(a), fabsf(b));
  } else {
    // Without their signs, floats are ordered as their bits are.
    using Bits = decltype(a < b);
    const Bits x = bit_cast<Bits>(a) & 0x7fffffff;
    const Bits y = bit_cast<Bits>(b) & 0x7fffffff;
    return bit_cast<V>(x > y ? x : y);
  }
}

/// Writes past the cache where the processor can, which saves reading the line first. The
/// kernel must be followed by finish_streaming().
template <class V>
KOKKOS_FORCEINLINE_FUNCTION void stream(V& target, const V& value) {
#if MODQCD_SIMD_BYTES >= 32
  if constexpr (sizeof(V) == register_bytes) {
    asm("vmovntps %1, %0" : "=m"(target) : "v"(value));
    return;
  }
#endif
  target = value;
}

/// Makes what all threads have streamed visible to other threads and to a network card. Nothing but
/// a fence by the same thread is promised to order such stores.
void finish_streaming();

/// Reads 16 aligned bytes that are not needed again, so that a GPU's cache gives them up first.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T read_once(const T& source) {
#ifdef __CUDA_ARCH__
  return bit_cast<T>(__ldcs(reinterpret_cast<const float4*>(&source)));
#else
  return source;
#endif
}

/// On a CPU, asks for a cache line that will be read soon.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#if MODQCD_SIMD_BYTES > 0
  __builtin_prefetch(address, 0, 2);
  asm volatile("");  // or GCC drops calls that do nothing but prefetch
#endif
}

/// Keeps a CPU compiler from carrying loaded values past this point, which it could do only by
/// spilling them: reading them again is cheaper.
KOKKOS_FORCEINLINE_FUNCTION void forget_loads() {
#if MODQCD_SIMD_BYTES > 0
  asm volatile("" ::: "memory");
#endif
}

/// Has a CPU compiler compute v here. Left alone it puts sums off, and spills their terms.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION V settled(V v) {
#if MODQCD_SIMD_BYTES >= 32
  asm volatile("" : "+v"(v));
#endif
  return v;
}

/// Stores a value that is not needed for a while, so that it does not compete for registers.
template <class V>
KOKKOS_FORCEINLINE_FUNCTION void put_aside(V& place, const V& value) {
  place = value;
#if MODQCD_SIMD_BYTES > 0
  asm volatile("" : "+m"(place));
#endif
}

/// While one lives, its thread takes subnormal numbers for zeros. The front of a point source's
/// solution is full of them, and each costs an Intel core a hundred cycles.
class SubnormalsFlushed {
#if MODQCD_SIMD_BYTES > 0 && defined(__x86_64__)
 public:
  SubnormalsFlushed() {
    __builtin_ia32_ldmxcsr(former_mode_ | flush_results | flush_operands);
  }
  ~SubnormalsFlushed() {
    __builtin_ia32_ldmxcsr(former_mode_);
  }
  SubnormalsFlushed(const SubnormalsFlushed&) = delete;
  SubnormalsFlushed& operator=(const SubnormalsFlushed&) = delete;

 private:
  static constexpr unsigned flush_results = 0x8000;
  static constexpr unsigned flush_operands = 0x40;
  unsigned former_mode_ = __builtin_ia32_stmxcsr();
#endif
};

}  // namespace modqcd::simd
