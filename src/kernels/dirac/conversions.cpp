#include "kernels/dirac/conversions.hpp"

#include "fields/field_view.hpp"
#include "fields/five_dim/five_dim_view.hpp"

namespace modqcd::dirac {
namespace {

/// Precisions cut the fifth dimension differently, so this goes a single slice at a time.
template <SolverPrecision From, SolverPrecision To, bool Accumulates>
struct Rescale {
  using In = Format<From, column_lanes>;
  using Out = Format<To, column_lanes>;
  using Wide = simd::Vector<double, column_lanes>;

  FiveDimView<In> in;
  FiveDimView<Out> out;
  FiveDimShape shape;
  PerColumn factors;
  FiveDimIndexer<In> in_indexer{shape};
  FiveDimIndexer<Out> out_indexer{shape};

  KOKKOS_FUNCTION void operator()(SpinorIndex i) const {
    const int s = static_cast<int>(i % shape.ls);
    const int site = static_cast<int>(i / shape.ls % shape.sites);
    const int column = static_cast<int>(i / shape.ls / shape.sites) * column_lanes;
    const auto from = in_indexer.find(column, site, s);
    const auto to = out_indexer.find(column, site, s);
    const auto factor = simd::generate<Wide>([&](int lane) { return factors[column + lane]; });
    const auto rescaled = [&](const typename In::Vector& x) {
      return simd::convert<typename Out::Vector>(factor * simd::convert<Wide>(x));
    };

    auto v = in.load(from.index, from.lane);
    Spinor<typename Out::Vector> sum{};
    if constexpr (Accumulates) sum = out.load(to.index, to.lane);
    simd::unrolled<spin_colours>([&](auto k) { sum[k] += {rescaled(v[k].re), rescaled(v[k].im)}; });
    out.store(to.index, sum, to.lane);
  }
};

template <SolverPrecision From, SolverPrecision To, bool Accumulates>
void rescale(const PerColumn& factor, const FiveDimField& in, const FiveDimField& out) {
  using Kernel = Rescale<From, To, Accumulates>;
  const FiveDimShape& shape = in.shape();
  Kokkos::parallel_for("rescale", SiteIndex{shape.bundles} * shape.sites * shape.ls,
                       Kernel{FiveDimView<typename Kernel::In>(in),
                              FiveDimView<typename Kernel::Out>(out), shape, factor});
}

/// One lane of a field in double precision.
using Scalar = Format<SolverPrecision::full, 1>;

struct SliceTransfer {
  const Coordinate* positions;
  SliceChoice choice;
  FieldView four;
  FiveDimView<Scalar> five;
  FiveDimIndexer<Scalar> indexer;
  bool into_five;

  KOKKOS_FUNCTION void operator()(int site) const {
    const SiteIndex x = four.site(positions[site]);
    simd::unrolled<2>([&](auto chirality) MODQCD_INLINE {
      constexpr int first = decltype(chirality)::value * spin_colours / 2;
      const double factor = first == 0 ? choice.upper_factor : choice.lower_factor;
      const auto at =
          indexer.find(choice.column, site, first == 0 ? choice.upper_slice : choice.lower_slice);
      if (into_five) {
        auto v = five.load(at.index, at.lane);
        simd::unrolled<spin_colours / 2>(
            [&](auto k) { v[first + k] += factor * four(x, first + k); });
        five.store(at.index, v, at.lane);
      } else {
        auto v = five.load(at.index, at.lane);
        simd::unrolled<spin_colours / 2>(
            [&](auto k) { four(x, first + k) = factor * v[first + k]; });
      }
    });
  }
};

void transfer(const Checkerboard& board, Parity parity, const SliceChoice& choice,
              const FermionField& four, const FiveDimField& five, bool into_five) {
  Kokkos::parallel_for(
      "slice_transfer", board.sites(),
      SliceTransfer{board.positions(parity), choice, view(four), FiveDimView<Scalar>(five),
                    FiveDimIndexer<Scalar>(five.shape()), into_five});
}

}  // namespace

void copy_scaled(const PerColumn& factor, const FiveDimField& in, const FiveDimField& out) {
  with_format(out.precision(), [&]<class F>(F) {
    rescale<SolverPrecision::full, F::precision, false>(factor, in, out);
  });
}

void add_scaled(const PerColumn& factor, const FiveDimField& in, const FiveDimField& out) {
  with_format(in.precision(), [&]<class F>(F) {
    rescale<F::precision, SolverPrecision::full, true>(factor, in, out);
  });
}

void add_to_slices(const Checkerboard& board, Parity parity, const SliceChoice& choice,
                   const FermionField& in, const FiveDimField& out) {
  transfer(board, parity, choice, in, out, true);
}

void copy_from_slices(const Checkerboard& board, Parity parity, const SliceChoice& choice,
                      const FiveDimField& in, const FermionField& out) {
  transfer(board, parity, choice, out, in, false);
}

PerColumn sum_rows(const double* values, int rows, int columns) {
  PerColumn sums{};
  for (int column = 0; column < columns; ++column) {
    Kokkos::parallel_reduce(
        "sum_rows", rows,
        KOKKOS_LAMBDA(std::size_t row, double& sum) { sum += values[row * columns + column]; },
        sums[column]);
  }
  return sums;
}

}  // namespace modqcd::dirac
