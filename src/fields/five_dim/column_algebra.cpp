#include "fields/five_dim/column_algebra.hpp"

#include <algorithm>
#include <numeric>

#include "fields/five_dim/fermion_view.hpp"
#include "fields/parallel.hpp"

namespace modqcd {
namespace {

/// combine() on one parity. Double precision spreads the fifth dimension over the SIMD lanes
/// differently from single and half. So between double and those, this works on one slice at a
/// time.
template <SolverPrecision From, SolverPrecision To>
class Combine {
  static constexpr bool is_cut_alike = Format<From>::parts == Format<To>::parts;
  using In = Format<From, is_cut_alike ? 0 : folds>;
  using Out = Format<To, is_cut_alike ? 0 : folds>;

 public:
  Combine(const PerColumn& scale, std::span<const Term> terms, double kept, const FermionBlock& out)
      : terms_(static_cast<int>(terms.size())),
        scale_(scale),
        kept_(static_cast<typename Out::Real>(kept)),
        out_(out),
        in_indexer_(out.space()),
        out_indexer_(out.space()),
        site_seats_(out.space().board().folds()),
        steps_(is_cut_alike ? out_indexer_.slices : out.space().ls() * site_seats_ / folds),
        items_(SiteIndex{out.columns()} * out_indexer_.sites * steps_) {
    for (int n = 0; n < terms_; ++n) {
      in_[n] = FermionView<In>(terms[n].block.on(out.parity()));
      factors_[n] = ColumnFactors<In>(terms[n].factor);
    }
    const Checkerboard& board = out.space().board();
    if (const Checkerboard& other = terms.front().block.space().board(); &other != &board) {
      positions_ = board.positions(out.parity());
      other_seats_ = other.seats_in_order(out.parity());
      box_ = board.lattice().local_box().extents;
    }
  }

  void launch() const { Kokkos::parallel_for("combine", items_, *this); }

  KOKKOS_FUNCTION void operator()(SpinorIndex i) const {
    const int step = static_cast<int>(i % steps_);
    const int s = out_indexer_.is_4d ? 0 : step;
    const int seat =
        site_seats_ * static_cast<int>(i / steps_ % out_indexer_.sites) + (step - s) * Out::lanes;
    const int column = static_cast<int>(i / steps_ / out_indexer_.sites);
    const int in_seat =
        other_seats_ == nullptr ? seat : other_seats_[canonical_index(positions_[seat], box_) / 2];
    const auto from = in_indexer_.find(column, in_seat, s);
    const auto to = out_indexer_.find(column, seat, s);

    Spinor<typename In::Vector> sum{};
    for (int n = 0; n < terms_; ++n) {
      if (from.lane == 0) in_[n].prefetch(from.index + in_indexer_.slices);
      auto term = in_[n].fetch(from.index, from.lane);
      const auto factor = factors_[n].of(column) * In::scale(term);
      simd::unrolled<spin_colours>([&](auto k)
                                       MODQCD_INLINE { sum[k] += factor * In::unscaled(term, k); });
    }

    using Vector = typename Out::Vector;
    Spinor<Vector> result{};
    if (to.lane == 0) out_.prefetch(to.index + out_indexer_.slices);
    if (kept_ != 0) result = out_.load(to.index, to.lane);
    const Vector scale = scale_.of(column);
    simd::unrolled<spin_colours>([&](auto k) MODQCD_INLINE {
      result[k] = {kept_ * result[k].re + scale * simd::convert<Vector>(sum[k].re),
                   kept_ * result[k].im + scale * simd::convert<Vector>(sum[k].im)};
    });
    out_.store(to.index, result, to.lane);
  }

 private:
  int terms_;
  FermionView<In> in_[max_terms];
  ColumnFactors<In> factors_[max_terms];
  ColumnFactors<Out> scale_;
  typename Out::Real kept_;
  FermionView<Out> out_;
  FermionIndexer<In> in_indexer_;
  FermionIndexer<Out> out_indexer_;
  int site_seats_;
  int steps_;  ///< along the fifth dimension, or through the seats of a 4D fermion's site
  SiteIndex items_;
  const Coordinate* positions_ = nullptr;
  const std::int32_t* other_seats_ = nullptr;  ///< null if both order their sites alike
  Coordinate box_{};
};

/// Finds the spinors of one parity of a block by column and local time slice, which together make a
/// row, and by their number within the slice.
template <SolverPrecision Precision>
struct TimeSlices {
  using Lane = Format<Precision, 1>;

  FermionView<Lane> view;
  FermionIndexer<Lane> indexer;
  const std::int32_t* seats;
  int ls;
  int times;
  int spinors;  ///< in a row

  explicit TimeSlices(const FermionBlock& block)
      : view(block),
        indexer(block.space()),
        seats(block.space().board().seats_in_order(block.parity())),
        ls(block.space().ls()),
        times(block.space().lattice().local_box().extents[time_direction]),
        spinors(block.space().board().seats() / times * ls) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto find(int row, int number) const {
    return indexer.find(row / times, seats[row % times * (spinors / ls) + number / ls],
                        number % ls);
  }
};

/// By row. Each row is summed in strands, whose number alone decides the order of the additions.
template <SolverPrecision Precision>
std::vector<double> local_norms(const FermionBlock& block) {
  const TimeSlices<Precision> slices(block);
  const int rows = block.columns() * slices.times;
  const int strands = runs_on_gpu ? std::min(slices.spinors, 4096) : 1;
  const auto sums = allocate<DeviceArray<double>>("partial norms", rows * strands);
  Kokkos::parallel_for(
      "squared_norms_by_time", rows * strands, KOKKOS_LAMBDA(int item) {
        double sum = 0;
        for (int number = item % strands; number < slices.spinors; number += strands) {
          const auto at = slices.find(item / strands, number);
          const auto v = slices.view.load(at.index, at.lane);
          for (int k = 0; k < spin_colours; ++k) sum += norm(ComplexDouble{v[k].re, v[k].im});
        }
        sums(item) = sum;
      });
  const std::vector<double> all = to_host(sums);
  std::vector<double> norms(rows);
  for (std::size_t item = 0; item < all.size(); ++item) norms[item / strands] += all[item];
  return norms;
}

template <SolverPrecision Precision>
void scale_rows(const DeviceArray<double>& factors, const FermionBlock& block) {
  const TimeSlices<Precision> slices(block);
  Kokkos::parallel_for(
      "scale_by_time", SiteRange(0, SiteIndex{slices.spinors} * factors.extent_int(0)),
      KOKKOS_LAMBDA(SiteIndex item) {
        const auto row = static_cast<int>(item / slices.spinors);
        const auto at = slices.find(row, static_cast<int>(item % slices.spinors));
        const auto factor = static_cast<typename Format<Precision>::Real>(factors(row));
        auto v = slices.view.load(at.index, at.lane);
        for (int k = 0; k < spin_colours; ++k) v[k] = factor * v[k];
        slices.view.store(at.index, v, at.lane);
      });
}

/// Calls visit(global time, column) for the rows of TimeSlices, in their order.
template <class Visit>
void for_each_row(const FermionBlock& block, const Visit& visit) {
  const Box box = block.space().lattice().local_box();
  for (int column = 0; column < block.columns(); ++column) {
    for (int t = 0; t < box.extents[time_direction]; ++t) {
      visit(box.origin[time_direction] + t, column);
    }
  }
}

template <SolverPrecision Precision>
struct RealProduct {
  using F = Format<Precision>;

  FermionView<F> a;
  FermionView<F> b;

  KOKKOS_FUNCTION void operator()(SiteIndex index, double& total) const {
    auto x = a.load(static_cast<SpinorIndex>(index));
    auto y = b.load(static_cast<SpinorIndex>(index));
    typename F::Vector sum{};
    simd::unrolled<spin_colours>(
        [&](auto k) MODQCD_INLINE { sum += x[k].re * y[k].re + x[k].im * y[k].im; });
    for (int lane = 0; lane < F::lanes; ++lane) total += simd::lane(sum, lane);
  }
};

}  // namespace

void combine(const PerColumn& scale, std::span<const Term> terms, double kept,
             const FermionBlock& out) {
  with_format(terms.front().block.precision(), [&]<class From>(From) {
    with_format(out.precision(), [&]<class To>(To) {
      for (const Parity parity : out.space().parities()) {
        Combine<From::precision, To::precision>(scale, terms, kept, out.on(parity)).launch();
      }
    });
  });
}

void copy(const FermionBlock& in, const FermionBlock& out) {
  add(for_all_columns(1), in, out, 0);
}

// The factor goes to the wider of the two precisions, whose range it may need.
void add(const PerColumn& factor, const FermionBlock& in, const FermionBlock& out, double kept) {
  const bool widens = out.precision() > in.precision();
  const Term term{widens ? for_all_columns(1) : factor, in};
  combine(widens ? factor : for_all_columns(1), {&term, 1}, kept, out);
}

PerTimeSlice squared_norms_by_time(const FermionBlock& block) {
  const FermionSpace& space = block.space();
  PerTimeSlice norms(space.lattice().extents()[time_direction]);
  for (const Parity parity : space.parities()) {
    const std::vector<double> rows = with_format(
        block.precision(), [&]<class F>(F) { return local_norms<F::precision>(block.on(parity)); });
    auto row = rows.begin();
    for_each_row(block, [&](int t, int column) { norms[t][column] += *row++; });
  }
  space.ranks().sum({norms.front().data(), norms.size() * max_batch});
  return norms;
}

PerColumn squared_norms(const FermionBlock& block) {
  const PerTimeSlice norms = squared_norms_by_time(block);
  return std::accumulate(norms.begin(), norms.end(), PerColumn{}, sum_of);
}

PerColumn real_products(const FermionBlock& a, const FermionBlock& b) {
  PerColumn products{};
  with_format(a.precision(), [&]<class F>(F) {
    const SiteIndex spinors = FermionIndexer<F>(a.space())(1, 0, 0);
    for (int i = 0; i < a.columns(); ++i) {
      Kokkos::parallel_reduce("real_product", SiteRange(i * spinors, (i + 1) * spinors),
                              RealProduct<F::precision>{FermionView<F>(a), FermionView<F>(b)},
                              products[i]);
    }
  });
  a.space().ranks().sum(products);
  return products;
}

void scale_by_time(const PerTimeSlice& factors, const FermionBlock& block) {
  std::vector<double> rows;
  for_each_row(block, [&](int t, int column) { rows.push_back(factors[t][column]); });
  const DeviceArray<double> on_device = to_device("factors of time slices", rows);
  for (const Parity parity : block.space().parities()) {
    with_format(block.precision(),
                [&]<class F>(F) { scale_rows<F::precision>(on_device, block.on(parity)); });
  }
  Kokkos::fence();  // before the factors are freed
}

}  // namespace modqcd
