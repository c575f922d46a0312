#pragma once

#include "fields/five_dim/checkerboard.hpp"
#include "fields/five_dim/five_dim_field.hpp"
#include "kernels/dirac/hop_links.hpp"
#include "kernels/dirac/slice_matrix.hpp"

/// The solver's kernels, as code without Kokkos sees them. They return before they have finished,
/// and none is collective. Each precision is compiled in a file of its own.
namespace modqcd::dirac {

/// What a kernel does with the spinor v that it has just made, without another pass over memory:
///
///     out = add_to + factor Γ (matrix v - minus),      Γ = γ5 or 1
///
/// What is null is left out. `add_to` and `minus` may be `out`.
struct Finish {
  const SliceMatrix* matrix = nullptr;
  const FiveDimField* minus = nullptr;
  bool gamma5 = false;
  PerColumn factor = for_all_columns(1);
  const FiveDimField* add_to = nullptr;
};

/// The sites of one launch.
struct SweepRange {
  int begin;
  int end;
  /// If not null, receives |out|² as [team][column].
  double* partial_norms = nullptr;
  /// Lets a GPU start where the last kernel ended, with what that left in the cache.
  bool runs_backwards = false;
};

/// v = H in, onto the sites of one parity. `in` must not be `out`.
struct HopArguments {
  const Checkerboard& board;
  const HopLinks& links;
  Parity parity;
  const FiveDimField& in;
  const FiveDimField& out;
  const Finish& finish;
  const void* halo;  ///< null for a range of interior sites
};

/// CG's next search direction: next = r + β p and q = K next. `next` may be p.
struct DirectionUpdate {
  const PerColumn& beta;
  const SliceMatrix& k;
  const FiveDimField& r;
  const FiveDimField& p;
  const FiveDimField& next;
  const FiveDimField& q;
};

template <SolverPrecision Precision>
struct Launch {
  /// These two return how many rows of partial norms they fill.
  static int hop(const HopArguments& arguments, const SweepRange& range);
  /// v = in, which may be `out`.
  static int local(const FiveDimField& in, const FiveDimField& out, const Finish& finish,
                   const SweepRange& range);

  /// Writes the spin projections of `in` that other ranks need for a hop onto `parity`.
  static void pack_halo(const Checkerboard& board, Parity parity, const FiveDimField& in,
                        void* halo);
  static std::size_t halo_spinor_bytes();

  static void update_direction(const DirectionUpdate& update);
};

/// Calls `use` with the kernels of a precision that is chosen at run time.
template <class Use>
auto with_kernels(SolverPrecision precision, const Use& use) {
  if (precision == SolverPrecision::half) return use(Launch<SolverPrecision::half>{});
  if (precision == SolverPrecision::single) return use(Launch<SolverPrecision::single>{});
  return use(Launch<SolverPrecision::full>{});
}

}  // namespace modqcd::dirac
