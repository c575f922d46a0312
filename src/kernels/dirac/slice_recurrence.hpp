#pragma once

#include "kernels/dirac/launch.hpp"
#include "kernels/dirac/staged_slices.hpp"

namespace modqcd::dirac {

/// The SiteTerm of a domain-wall quark: the recurrence of a SliceMatrix, or nothing for a null one.
template <class F, bool IsComplex>
class SliceRecurrence {
  using Vector = typename F::Vector;
  using Number = std::conditional_t<IsComplex, Complex<Vector>, Vector>;
  using Staged = StagedSlices<F>;
  using Piece = typename Staged::Piece;
  static constexpr int piece_size = Staged::piece_size;

 public:
  static constexpr bool has_slices = true;

  SliceRecurrence(const Finish& finish, Parity /*parity*/) {
    const auto* const matrix = dynamic_cast<const SliceMatrix*>(finish.matrix);
    if (matrix == nullptr) return;
    const SliceMatrix::Tables& tables = matrix->tables(F::precision);
    steps_ = tables.steps.data<Step>();
    weights_ = tables.weights.data<Number>();
    mixing_ = tables.mixing.data<Number>();
    ascending_chirality_ = matrix->ascending_chirality();
  }

  KOKKOS_FORCEINLINE_FUNCTION explicit operator bool() const { return steps_ != nullptr; }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void apply(const Team& team, const TeamSites& sites,
                                         const Staged& staged) const {
    staged.for_each_line(team, sites, [&](Piece* values, int slices, int chirality) MODQCD_INLINE {
      multiply_line(values, slices, chirality);
    });
  }

 private:
  struct alignas(simd::alignment<Vector>) Step {
    Number direct, from_carry, decay, to_carry;
  };

  KOKKOS_FORCEINLINE_FUNCTION void multiply_line(Piece* values, int slices, int chirality) const {
    Piece added{};
    for (int j = 0; j < slices; ++j) {
      auto weight = weights_[chirality * slices + j];
      Piece in;
      Staged::copy(values[j], in);
      simd::unrolled<piece_size>([&](auto i) { added[i] += weight * in[i]; });
    }

    Piece carry{};
    simd::unrolled<F::parts>([&](auto n) MODQCD_INLINE {
      constexpr int shift = decltype(n)::value * folds;
      auto share = mixing_[chirality * F::parts + n];
      simd::unrolled<piece_size>([&](auto i) MODQCD_INLINE {
        carry[i] += share * Complex<Vector>{simd::rotate<shift>(added[i].re),
                                            simd::rotate<shift>(added[i].im)};
      });
    });

    const int direction = chirality == ascending_chirality_ ? 1 : -1;
    for (int n = 0, j = direction > 0 ? 0 : slices - 1; n < slices; ++n, j += direction) {
      auto step = steps_[chirality * slices + j];
      Piece value;
      Staged::copy(values[j], value);
      simd::unrolled<piece_size>([&](auto i) MODQCD_INLINE {
        const Complex<Vector> in{value[i].re, value[i].im};
        value[i] = step.direct * in + step.from_carry * carry[i];
        carry[i] = step.decay * carry[i] + step.to_carry * in;
      });
      Staged::copy(value, values[j]);
    }
  }

  const Step* steps_ = nullptr;
  const Number* weights_ = nullptr;
  const Number* mixing_ = nullptr;
  int ascending_chirality_ = 0;
};

struct RealRecurrence {
  template <class F>
  using In = SliceRecurrence<F, false>;
};

struct ComplexRecurrence {
  template <class F>
  using In = SliceRecurrence<F, true>;
};

}  // namespace modqcd::dirac
