#pragma once

#include "fields/back_end/gpu_teams.hpp"
#include "fields/five_dim/fermion_view.hpp"
#include "kernels/dirac/launch.hpp"

namespace modqcd::dirac {

/// The spinor that a Source or Sink is asked about.
struct Point {
  int column;
  int site;
  int slice;
  SpinorIndex index;
};

/// A weight that is 1 on all slices of the fifth dimension but one.
template <class F>
class WeightedSlice {
  using Vector = typename F::Vector;

 public:
  WeightedSlice(const FermionSpace& space, int s, double weight)
      : slice_(s % space.slices(F::precision)) {
    const int part = s / space.slices(F::precision);
    weight_ = simd::generate<Vector>([&](int lane) { return lane / folds == part ? weight : 1; });
    inverse_ = 1 / weight_;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Vector weight(const Point& at) const {
    return at.slice == slice_ ? weight_ : simd::broadcast<Vector>(1);
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Vector inverse_weight(const Point& at) const {
    return at.slice == slice_ ? inverse_ : simd::broadcast<Vector>(1);
  }

 private:
  int slice_;
  Vector weight_;
  Vector inverse_;
};

/// The Sink that carries out a Finish. If it `takes_norms`, it returns the squared norm of the
/// result in each lane.
template <class F>
class FinishSink {
  using Vector = typename F::Vector;

 public:
  FinishSink(const FermionBlock& out, const Finish& finish, bool takes_norms)
      : out_(out, out.outgrows_cache() && !finish.reads(out)),
        factor_(finish.factor),
        lower_sign_(finish.gamma5 ? -1 : 1),
        upper_wall_(out.space(), out.space().ls() - 1, finish.wall_weight),
        lower_wall_(out.space(), 0, finish.wall_weight),
        has_factors_(finish.gamma5 || finish.wall_weight != 1 ||
                     finish.factor != for_all_columns(1)),
        takes_norms_(takes_norms) {
    if (finish.minus != nullptr) minus_ = FermionView<F>(*finish.minus);
    if (finish.add_to != nullptr) add_to_ = FermionView<F>(*finish.add_to);
  }

  /// What it will read for one spinor, and what it will write through the cache.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto upcoming(SpinorIndex index) const {
    return std::array{(out_.bypasses_cache() ? FermionView<F>() : out_).upcoming(index),
                      minus_.upcoming(index), add_to_.upcoming(index)};
  }

  /// For a GPU's team: asks the cache for what it will read for a run of spinors.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void prefetch(const Team& team, SpinorIndex first, int count) const {
    const auto ask_for = [&](const FermionView<F>& field) {
      if (!field) return;
      const auto start = field.upcoming(first);
      vendor::prefetch(team, start.words,
                       count * F::words_for(spin_colours) * sizeof(*start.words));
      if (F::is_fixed_point) vendor::prefetch(team, start.scale, count * sizeof(*start.scale));
    };
    ask_for(minus_);
    ask_for(add_to_);
  }

  KOKKOS_FORCEINLINE_FUNCTION Vector operator()(const Point& at, Spinor<Vector> v) const {
    if (minus_) {
      auto y = minus_.fetch(at.index);
      simd::unrolled<spin_colours>([&](auto i) { v[i] -= F::scale(y) * F::unscaled(y, i); });
    }
    if (has_factors_) {
      const Vector factor = factor_.of(at.column);
      const Vector upper = upper_wall_.weight(at) * factor;
      const Vector lower = lower_wall_.weight(at) * (lower_sign_ * factor);
      simd::unrolled<spin_colours>(
          [&](auto i) { v[i] = (i < spin_colours / 2 ? upper : lower) * v[i]; });
    }
    if (add_to_) {
      auto x = add_to_.fetch(at.index);
      simd::unrolled<spin_colours>([&](auto i) { v[i] += F::scale(x) * F::unscaled(x, i); });
    }
    out_.store(at.index, v);
    if (!takes_norms_) return Vector{};

    Vector squares[2]{};
    simd::unrolled<spin_colours>([&](auto i) MODQCD_INLINE {
      squares[i / (spin_colours / 2)] += v[i].re * v[i].re;
      squares[i / (spin_colours / 2)] += v[i].im * v[i].im;
    });
    return upper_wall_.inverse_weight(at) * squares[0] +
           lower_wall_.inverse_weight(at) * squares[1];
  }

 private:
  FermionView<F> out_;
  FermionView<F> minus_;
  FermionView<F> add_to_;
  ColumnFactors<F> factor_;
  typename F::Real lower_sign_;
  WeightedSlice<F> upper_wall_;
  WeightedSlice<F> lower_wall_;
  bool has_factors_;
  bool takes_norms_;
};

}  // namespace modqcd::dirac
