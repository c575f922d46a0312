#include "kernels/dirac/conversions.hpp"

#include "fields/field_view.hpp"
#include "fields/five_dim/five_dim_view.hpp"

namespace modqcd::dirac {
namespace {

/// out = scale Σ factor in, or out += the same. Precisions cut the fifth dimension differently, so
/// this goes a single slice at a time.
template <SolverPrecision From, SolverPrecision To, bool Accumulates>
class Convert {
  using In = Format<From, column_lanes>;
  using Out = Format<To, column_lanes>;

 public:
  Convert(const PerColumn& scale, std::span<const Term> terms, const FiveDimField& out)
      : terms_(static_cast<int>(terms.size())), scale_(scale), out_(out), shape_(out.shape()) {
    for (int n = 0; n < terms_; ++n) {
      in_[n] = FiveDimView<In>(terms[n].field);
      factors_[n] = ColumnFactors<In>(terms[n].factor);
    }
  }

  void launch() const {
    Kokkos::parallel_for("convert", SiteIndex{shape_.bundles} * shape_.sites * shape_.ls, *this);
  }

  KOKKOS_FUNCTION void operator()(SpinorIndex i) const {
    const int s = static_cast<int>(i % shape_.ls);
    const int site = static_cast<int>(i / shape_.ls % shape_.sites);
    const int bundle = static_cast<int>(i / shape_.ls / shape_.sites);
    const auto from = in_indexer_.find(bundle * column_lanes, site, s);
    const auto to = out_indexer_.find(bundle * column_lanes, site, s);

    Spinor<typename In::Vector> sum{};
    for (int n = 0; n < terms_; ++n) {
      if (from.lane == 0) in_[n].prefetch(from.index + in_indexer_.slices);
      auto term = in_[n].fetch(from.index, from.lane);
      const auto factor = factors_[n].of(bundle) * In::scale(term);
      simd::unrolled<spin_colours>([&](auto k)
                                       MODQCD_INLINE { sum[k] += factor * In::unscaled(term, k); });
    }

    const auto scale = scale_.of(bundle);
    const auto scaled = [&](const typename In::Vector& x) {
      return simd::convert<typename Out::Vector>(scale * simd::convert<typename Wide::Vector>(x));
    };
    Spinor<typename Out::Vector> result{};
    if (to.lane == 0) out_.prefetch(to.index + out_indexer_.slices);
    if constexpr (Accumulates) result = out_.load(to.index, to.lane);
    simd::unrolled<spin_colours>([&](auto k) MODQCD_INLINE {
      result[k] += {scaled(sum[k].re), scaled(sum[k].im)};
    });
    out_.store(to.index, result, to.lane);
  }

 private:
  using Wide = Format<SolverPrecision::full, column_lanes>;
  static constexpr int most_terms = Accumulates ? max_terms : 1;

  int terms_;
  FiveDimView<In> in_[most_terms];
  ColumnFactors<In> factors_[most_terms];
  ColumnFactors<Wide> scale_;
  FiveDimView<Out> out_;
  FiveDimShape shape_;
  FiveDimIndexer<In> in_indexer_{shape_};
  FiveDimIndexer<Out> out_indexer_{shape_};
};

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

struct RowSum {
  using value_type = double[];

  const double* values;
  unsigned value_count;  ///< in a row

  KOKKOS_INLINE_FUNCTION void operator()(std::size_t row, value_type sums) const {
    for (unsigned i = 0; i < value_count; ++i) sums[i] += values[row * value_count + i];
  }
};

}  // namespace

void copy_scaled(const PerColumn& factor, const FiveDimField& in, const FiveDimField& out) {
  const Term term{for_all_columns(1), in};
  with_format(out.precision(), [&]<class F>(F) {
    Convert<SolverPrecision::full, F::precision, false>(factor, {&term, 1}, out).launch();
  });
}

void add_terms(const PerColumn& scale, std::span<const Term> terms, const FiveDimField& out) {
  if (terms.empty()) return;
  with_format(terms.front().field.precision(), [&]<class F>(F) {
    Convert<F::precision, SolverPrecision::full, true>(scale, terms, out).launch();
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
  Kokkos::parallel_reduce("sum_rows", rows, RowSum{values, static_cast<unsigned>(columns)},
                          Kokkos::View<double*, Kokkos::HostSpace>(sums.data(), columns));
  return sums;
}

}  // namespace modqcd::dirac
