#pragma once

#include "fields/five_dim/format.hpp"
#include "kernels/dirac/slice_matrix.hpp"

namespace modqcd::dirac {

/// Divides numbers below 4096 by a multiplication: a GPU needs twenty instructions to divide.
struct SmallDivisor {
  int divisor;
  unsigned reciprocal = (1U << 20) / divisor + 1;

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION int quotient(int n) const {
    return static_cast<int>(n * reciprocal >> 20);
  }
};

/// A SliceMatrix as a kernel sees it; false if there is none.
template <class F>
struct SliceMatrixView {
  using Vector = typename F::Vector;
  struct alignas(simd::alignment<Vector>) Step {
    Vector direct, from_carry, decay, to_carry;
  };

  const Step* steps = nullptr;
  const Vector* weights = nullptr;
  const Vector* mixing = nullptr;
  int ascending_chirality = 0;

  explicit SliceMatrixView(const SliceMatrix* matrix) {
    if (matrix == nullptr) return;
    steps = matrix->steps().data<Step>();
    weights = matrix->weights().data<Vector>();
    mixing = matrix->mixing().data<Vector>();
    ascending_chirality = matrix->ascending_chirality();
  }

  KOKKOS_FORCEINLINE_FUNCTION explicit operator bool() const { return steps != nullptr; }
};

/// All slices of a few sites, one site to a row, in team scratch. Spinors are cut into pieces, so
/// that the threads which held a slice each can go on with a piece each, along the whole row.
template <class F>
class StagedSlices {
  using Vector = typename F::Vector;

  /// Complex numbers in a piece: 16 bytes on a GPU, and on a CPU enough to hide the FMA's latency.
  static constexpr int piece_size = simd::enabled ? colours : 16 / sizeof(Complex<Vector>);
  static constexpr int pieces = spin_colours / piece_size;
  struct alignas(simd::alignment<Vector>) Piece {
    Complex<Vector> value[piece_size];
    KOKKOS_FORCEINLINE_FUNCTION Complex<Vector>& operator[](int i) { return value[i]; }
  };

 public:
  static constexpr std::size_t bytes_needed(int rows, int slices) {
    return sizeof(Piece) * pieces * rows * row_length(slices) + alignof(Piece);
  }

  KOKKOS_FORCEINLINE_FUNCTION StagedSlices(char* start, int rows, int slices)
      : slices_(slices), piece_stride_(rows * row_length(slices)) {
    const auto padding = -reinterpret_cast<std::uintptr_t>(start) % alignof(Piece);
    data_ = reinterpret_cast<Piece*>(start + padding);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int row, int slice, const Spinor<Vector>& v) const {
    simd::unrolled<pieces>([&](auto k) MODQCD_INLINE {
      Piece piece;
      simd::unrolled<piece_size>([&](auto i) { piece[i] = v[k * piece_size + i]; });
      copy(piece, line(k, row)[slice]);
    });
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Spinor<Vector> load(int row, int slice) const {
    Spinor<Vector> v;
    simd::unrolled<pieces>([&](auto k) MODQCD_INLINE {
      Piece piece;
      copy(line(k, row)[slice], piece);
      simd::unrolled<piece_size>([&](auto i) { v[k * piece_size + i] = piece[i]; });
    });
    return v;
  }

  /// Applies the matrix to the first `rows` rows, in place. The whole team must call it.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Team& team, int rows, const SmallDivisor& by_rows,
                                            const SliceMatrixView<F>& matrix) const {
    team.barrier();
    team.for_each(pieces * by_rows.divisor, [&](int task) MODQCD_INLINE {
      const int k = simd::enabled ? task : by_rows.quotient(task);
      const int row = task - k * by_rows.divisor;
      if (row < rows) multiply_line(line(k, row), k >= pieces / 2 ? 1 : 0, matrix);
    });
    team.barrier();
  }

 private:
  /// Rows of odd length keep a GPU's threads on different banks.
  static constexpr int row_length(int slices) { return simd::enabled ? slices : slices | 1; }

  /// In the widest moves there are: one for a GPU, and one for each vector on a CPU.
  KOKKOS_FORCEINLINE_FUNCTION static void copy(const Piece& from, Piece& to) {
    if constexpr (simd::enabled) {
      simd::unrolled<piece_size>([&](auto i) { to[i] = {from.value[i].re, from.value[i].im}; });
    } else {
      to = from;
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Piece* line(int piece, int row) const {
    return data_ + piece * piece_stride_ + row * row_length(slices_);
  }

  /// The recurrence of SliceMatrix.
  KOKKOS_FORCEINLINE_FUNCTION void multiply_line(Piece* values, int chirality,
                                                 const SliceMatrixView<F>& matrix) const {
    Piece added{};
    for (int j = 0; j < slices_; ++j) {
      const Vector weight = matrix.weights[chirality * slices_ + j];
      Piece in;
      copy(values[j], in);
      simd::unrolled<piece_size>([&](auto i) { added[i] += weight * in[i]; });
    }

    Piece carry{};
    simd::unrolled<F::parts>([&](auto n) MODQCD_INLINE {
      constexpr int shift = decltype(n)::value * column_lanes;
      const Vector share = matrix.mixing[chirality * F::parts + n];
      simd::unrolled<piece_size>([&](auto i) MODQCD_INLINE {
        carry[i] += share * Complex<Vector>{simd::rotate<shift>(added[i].re),
                                            simd::rotate<shift>(added[i].im)};
      });
    });

    const int direction = chirality == matrix.ascending_chirality ? 1 : -1;
    for (int n = 0, j = direction > 0 ? 0 : slices_ - 1; n < slices_; ++n, j += direction) {
      auto step = matrix.steps[chirality * slices_ + j];
      Piece value;
      copy(values[j], value);
      simd::unrolled<piece_size>([&](auto i) MODQCD_INLINE {
        const Complex<Vector> in{value[i].re, value[i].im};
        value[i] = step.direct * in + step.from_carry * carry[i];
        carry[i] = step.decay * carry[i] + step.to_carry * in;
      });
      copy(value, values[j]);
    }
  }

  Piece* data_;
  int slices_;
  int piece_stride_;
};

}  // namespace modqcd::dirac
