#include "fields/five_dim/block_algebra.hpp"

#include <algorithm>

#include "fields/back_end/blas.hpp"
#include "fields/back_end/gpu_vendor.hpp"
#include "fields/five_dim/format.hpp"
#include "fields/parallel.hpp"

namespace modqcd {
namespace {

/// Work items that take adjacent rows.
constexpr int abreast = vendor::wave;

constexpr SiteIndex pieces(SiteIndex count, SiteIndex each) {
  return (count + each - 1) / each;
}

/// The columns of some blocks on one parity, as kernels see them. Products need not know which site
/// a number belongs to, so a column is just rows of complex SIMD vectors.
template <class F>
struct Columns {
  using Row = Complex<typename F::Vector>;
  /// Kokkos would take a view of bare pointers for one with two axes.
  struct Address {
    Row* first;
  };

  DeviceArray<Address> starts;
  int count = 0;
  SiteIndex rows = 0;

  Columns(Blocks blocks, Parity parity) {
    std::vector<Address> addresses;
    for (const FermionBlock& block : blocks) {
      const DeviceBuffer words = block.on(parity).words();
      rows = static_cast<SiteIndex>(words.bytes() / sizeof(Row)) / block.columns();
      for (int i = 0; i < block.columns(); ++i) addresses.push_back({words.data<Row>() + i * rows});
    }
    starts = to_device("a table of fermions", addresses);
    count = static_cast<int>(addresses.size());
  }

  /// The last column stands in for those that a tile lacks.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Row* operator[](int column) const {
    return starts(column < count ? column : count - 1).first;
  }
};

template <class Real>
DeviceArray<Complex<Real>> coefficients_on_device(std::span<const std::complex<double>> c,
                                                  std::size_t padded_size) {
  std::vector<Complex<Real>> entries(padded_size);
  std::transform(c.begin(), c.end(), entries.begin(), [](std::complex<double> z) {
    return Complex<Real>{static_cast<Real>(z.real()), static_cast<Real>(z.imag())};
  });
  return to_device("coefficients", entries);
}

// Loops, for a narrow second set. `Tile` of its columns share each load from the first.

/// Adds the products on one slab of rows to partial sums [right][left][strand]. A *strand* is one
/// of several independent sums that share out the rows. A slab is short enough that the right
/// columns stay in the cache while the left ones pass.
template <class F, int Tile>
struct SlabProducts {
  static constexpr int steps = runs_on_gpu ? 256 : 1024 / F::lanes;
  /// A row is taken in pieces that fill a register when they are made double.
  static constexpr int lanes = std::clamp<int>(simd::register_bytes / sizeof(double), 1, F::lanes);
  static constexpr int row_pieces = F::lanes / lanes;
  using Wide = simd::Vector<double, lanes>;

  /// Lane by lane, since GCC then finds the one instruction that does it.
  template <class Narrow>
  KOKKOS_FORCEINLINE_FUNCTION static Wide widened(const Narrow& v) {
    return simd::generate<Wide>([&](int lane) { return simd::lane(v, lane); });
  }

  KOKKOS_FORCEINLINE_FUNCTION static Complex<Wide> widened(const typename Columns<F>::Row& row,
                                                           int piece) {
    if constexpr (row_pieces == 1) {
      return {widened(row.re), widened(row.im)};
    } else {
      const auto* const parts =
          reinterpret_cast<const simd::Vector<typename F::Real, lanes>*>(&row);
      return {widened(parts[piece]), widened(parts[row_pieces + piece])};
    }
  }

  Columns<F> left;
  Columns<F> right;
  DeviceArray<ComplexDouble> sums;
  int strands;
  int tiles;
  SiteIndex first_row = 0;

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    const auto piece = static_cast<int>(item / abreast);
    const int first = piece % tiles * Tile;
    const int i = piece / tiles % left.count;
    const int strand = piece / tiles / left.count * abreast + static_cast<int>(item % abreast);
    const SiteIndex start = first_row + SiteIndex{strand} * (runs_on_gpu ? 1 : steps);
    const SiteIndex stride = runs_on_gpu ? strands : 1;
    const SiteIndex end = start + steps * stride < left.rows ? start + steps * stride : left.rows;

    const auto* const a = left[i];
    const typename Columns<F>::Row* b[Tile];
    for (int j = 0; j < Tile; ++j) b[j] = right[first + j];
    Complex<Wide> sum[Tile]{};
    for (SiteIndex row = start; row < end; row += stride) {
      for (int k = 0; k < row_pieces; ++k) {
        const Complex<Wide> x = widened(a[row], k);
        simd::unrolled<Tile>([&](auto j) MODQCD_INLINE {
          const Complex<Wide> y = widened(b[j][row], k);
          sum[j] = {sum[j].re + x.re * y.re + x.im * y.im, sum[j].im + x.re * y.im - x.im * y.re};
        });
      }
    }
    simd::unrolled<Tile>([&](auto j) MODQCD_INLINE {
      ComplexDouble& total = sums((SiteIndex{first + j} * left.count + i) * strands + strand);
      for (int k = 0; k < lanes; ++k) {
        total += {simd::lane(sum[j].re, k), simd::lane(sum[j].im, k)};
      }
    });
  }
};

/// Many strands are first folded onto fewer, so that no thread has a long sum to make.
void add_strands(const DeviceArray<ComplexDouble>& sums, int strands,
                 const DeviceArray<ComplexDouble>& totals) {
  constexpr int longest_sum = runs_on_gpu ? 32 : 1024;
  int left = strands;
  while (left > longest_sum) {
    const auto kept = static_cast<int>(pieces(left, longest_sum));
    Kokkos::parallel_for(
        "fold_strands", SiteRange(0, SiteIndex{totals.extent_int(0)} * kept),
        KOKKOS_LAMBDA(SiteIndex item) {
          ComplexDouble* const strand = &sums(item / kept * strands);
          const auto first = static_cast<int>(item % kept);
          ComplexDouble total = strand[first];
          for (int other = first + kept; other < left; other += kept) total += strand[other];
          strand[first] = total;
        });
    left = kept;
  }
  Kokkos::parallel_for(
      "add_strands", SiteRange(0, totals.extent_int(0)), KOKKOS_LAMBDA(SiteIndex entry) {
        ComplexDouble total = totals(entry);
        for (int strand = 0; strand < left; ++strand) total += sums(entry * strands + strand);
        totals(entry) = total;
      });
}

template <int Tile, class F>
void add_products_by_loops(const Columns<F>& left, const Columns<F>& right,
                           const DeviceArray<ComplexDouble>& totals) {
  const auto tiles = static_cast<int>(pieces(right.count, Tile));
  const SiteIndex tasks = SiteIndex{left.count} * tiles;
  constexpr SiteIndex waves_to_fill_a_gpu = 8192;
  const SiteIndex most_waves = pieces(left.rows, SiteIndex{abreast} * abreast);
  const auto strands = static_cast<int>(
      runs_on_gpu ? abreast * std::clamp<SiteIndex>(waves_to_fill_a_gpu / tasks, 1, most_waves)
                  : ExecutionSpace().concurrency());
  const auto sums = allocate<DeviceArray<ComplexDouble>>("partial sums", tasks * Tile * strands);
  fill_with_zeros(sums.data(), sums.size());

  SlabProducts<F, Tile> slab{left, right, sums, strands, tiles};
  for (; slab.first_row < left.rows; slab.first_row += SiteIndex{strands} * slab.steps) {
    Kokkos::parallel_for("inner_products", SiteRange(0, tasks * strands), slab);
  }
  add_strands(sums, strands, totals);
}

/// out_j += Σ_i in_i c(i, j) on a run of rows, which on a CPU fills several cache lines.
template <class F, int Tile>
struct Combinations {
  static constexpr int run = runs_on_gpu ? 1 : spin_colours;
  using Row = typename Columns<F>::Row;

  Columns<F> in;
  Columns<F> out;
  DeviceArray<Complex<typename F::Real>> c;  ///< padded to whole tiles
  int tiles;

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    const int first = static_cast<int>(item / abreast % tiles) * Tile;
    const SiteIndex start = (item / abreast / tiles * abreast + item % abreast) * run;
    Row sum[Tile][run]{};
    for (int i = 0; i < in.count; ++i) {
      const Row* const x = in[i] + start;
      simd::unrolled<Tile>([&](auto j) MODQCD_INLINE {
        const auto z = c(SiteIndex{first + j} * in.count + i);
        for (int k = 0; k < run; ++k) {
          sum[j][k] = {sum[j][k].re + z.re * x[k].re - z.im * x[k].im,
                       sum[j][k].im + z.re * x[k].im + z.im * x[k].re};
        }
      });
    }
    simd::unrolled<Tile>([&](auto j) MODQCD_INLINE {
      for (int k = 0; k < run && first + j < out.count; ++k) out[first + j][start + k] += sum[j][k];
    });
  }
};

template <int Tile, class F>
void combine_by_loops(const Columns<F>& in, std::span<const std::complex<double>> c,
                      const Columns<F>& out) {
  const auto tiles = static_cast<int>(pieces(out.count, Tile));
  const Combinations<F, Tile> kernel{
      in, out, coefficients_on_device<typename F::Real>(c, std::size_t{Tile} * tiles * in.count),
      tiles};
  Kokkos::parallel_for("add_combinations", SiteRange(0, in.rows / kernel.run * tiles), kernel);
  Kokkos::fence();  // before the tables are freed
}

// A BLAS, for wide sets.

/// A slab of rows of some columns, as a matrix of plain complex numbers.
template <class F, class Real>
class Panel {
 public:
  Panel(const Columns<F>& columns, int count, SiteIndex most_rows)
      : columns_(columns),
        count_(count),
        numbers_(allocate<DeviceArray<Complex<Real>>>("a slab of fermions",
                                                      most_rows * F::lanes * count)) {}

  /// Selects the rows that the panel stands for, without loading their numbers.
  blas::Matrix<Real> choose(SiteIndex first_row, SiteIndex rows) {
    first_row_ = first_row;
    rows_ = rows;
    return {reinterpret_cast<std::complex<Real>*>(numbers_.data()),
            static_cast<int>(rows * F::lanes), count_};
  }

  blas::Matrix<Real> load(SiteIndex first_row, SiteIndex rows) {
    const blas::Matrix<Real> matrix = choose(first_row, rows);
    Kokkos::parallel_for("load_panel", Policy<Load>(0, items()), *this);
    return matrix;
  }
  void store() const { Kokkos::parallel_for("store_panel", Policy<Store>(0, items()), *this); }

  struct Load {};
  struct Store {};

  KOKKOS_FUNCTION void operator()(Load, SiteIndex item) const {
    const auto* const rows = rows_of(item);
    Complex<Real>* const numbers = &numbers_(item * run * F::lanes);
    for (int k = 0; k < run; ++k) {
      const auto row = rows[k];
      simd::unrolled<F::lanes>([&](auto lane) MODQCD_INLINE {
        numbers[k * F::lanes + lane] = {simd::lane(row.re, lane), simd::lane(row.im, lane)};
      });
    }
  }

  KOKKOS_FUNCTION void operator()(Store, SiteIndex item) const {
    using Vector = typename F::Vector;
    auto* const rows = rows_of(item);
    for (int k = 0; k < run; ++k) {
      const Complex<Real>* const numbers = &numbers_((item * run + k) * F::lanes);
      rows[k] = {simd::generate<Vector>([&](int lane) { return numbers[lane].re; }),
                 simd::generate<Vector>([&](int lane) { return numbers[lane].im; })};
    }
  }

 private:
  static constexpr int run = runs_on_gpu ? 1 : spin_colours;
  template <class Tag>
  using Policy = vendor::RangePolicy<ExecutionSpace, Kokkos::IndexType<SiteIndex>, Tag>;

  [[nodiscard]] SiteIndex items() const { return rows_ / run * count_; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto* rows_of(SiteIndex item) const {
    return columns_[static_cast<int>(item * run / rows_)] + first_row_ + item * run % rows_;
  }

  Columns<F> columns_;
  int count_;
  DeviceArray<Complex<Real>> numbers_;
  SiteIndex first_row_ = 0;
  SiteIndex rows_ = 0;
};

/// A CPU's panels should stay in its cache. A GPU's are as large as half a column, in all.
template <class F>
SiteIndex slab_rows(SiteIndex rows, int columns) {
  const SiteIndex wanted = runs_on_gpu ? rows / (2 * columns) : (1 << 17) / (F::lanes * columns);
  return spin_colours * pieces(std::max<SiteIndex>(wanted, 512 / F::lanes), spin_colours);
}

template <class F>
void add_products_by_blas(const Columns<F>& left, const Columns<F>& right,
                          const DeviceArray<ComplexDouble>& totals) {
  const SiteIndex most_rows = slab_rows<F>(left.rows, left.count + right.count);
  Panel<F, double> a(left, left.count, most_rows);
  Panel<F, double> b(right, right.count, most_rows);
  for (SiteIndex first = 0; first < left.rows; first += most_rows) {
    const SiteIndex rows = std::min(most_rows, left.rows - first);
    blas::multiply(
        blas::Left::adjoint, a.load(first, rows), b.load(first, rows), 1.0,
        {reinterpret_cast<std::complex<double>*>(totals.data()), left.count, right.count});
  }
  Kokkos::fence();  // before the panels are freed
}

/// Sets the first columns of `out`, which may be those of `in`, or with `adds` adds to them.
template <class F>
void combine_by_blas(const Columns<F>& in, std::span<const std::complex<double>> c,
                     const Columns<F>& out, bool adds) {
  using Real = typename F::Real;
  const int count = static_cast<int>(c.size()) / in.count;
  const auto matrix = coefficients_on_device<Real>(c, c.size());
  const SiteIndex most_rows = slab_rows<F>(in.rows, in.count + count);
  Panel<F, Real> from(in, in.count, most_rows);
  Panel<F, Real> to(out, count, most_rows);
  for (SiteIndex first = 0; first < in.rows; first += most_rows) {
    const SiteIndex rows = std::min(most_rows, in.rows - first);
    blas::multiply<Real>(blas::Left::plain, from.load(first, rows),
                         {reinterpret_cast<std::complex<Real>*>(matrix.data()), in.count, count},
                         adds ? 1 : 0, adds ? to.load(first, rows) : to.choose(first, rows));
    to.store();
  }
  Kokkos::fence();  // before the panels are freed
}

/// From how many columns in the narrower set the BLAS is faster; see docs/performance.md.
constexpr int fewest_for_inner_products = 16;
constexpr int fewest_for_combinations = runs_on_gpu ? 64 : 24;

bool uses_blas(ProductMethod method, int narrower_count, int fewest_that_pay) {
  if (method != ProductMethod::automatic) return method == ProductMethod::blas;
  return narrower_count >= fewest_that_pay && blas::is_tuned();
}

/// Calls use(first, second) with the Columns of two sets, once for each parity.
template <class Use>
void for_each_parity(Blocks first, Blocks second, const Use& use) {
  const FermionBlock& model = first.front();
  const auto is_alike = [&](const FermionBlock& block) {
    return block.space() == model.space() && block.precision() == model.precision();
  };
  if (model.precision() == SolverPrecision::half ||
      !std::all_of(first.begin(), first.end(), is_alike) ||
      !std::all_of(second.begin(), second.end(), is_alike)) {
    throw Error("products of fermions need one space, and single or double precision");
  }
  for (const Parity parity : model.space().parities()) {
    if (model.precision() == SolverPrecision::single) {
      use(Columns<SingleFormat>(first, parity), Columns<SingleFormat>(second, parity));
    } else {
      use(Columns<DoubleFormat>(first, parity), Columns<DoubleFormat>(second, parity));
    }
  }
}

}  // namespace

Coefficients inner_products(Blocks left, Blocks right, ProductMethod method) {
  if (left.empty() || right.empty()) return {};
  const auto totals =
      allocate<DeviceArray<ComplexDouble>>("inner products", columns_in(left) * columns_in(right));
  fill_with_zeros(totals.data(), totals.size());
  for_each_parity(left, right, [&](const auto& a, const auto& b) {
    if (uses_blas(method, std::min(a.count, b.count), fewest_for_inner_products)) {
      add_products_by_blas(a, b, totals);
    } else if (b.count == 1) {
      add_products_by_loops<1>(a, b, totals);
    } else {
      add_products_by_loops<4>(a, b, totals);
    }
  });

  Coefficients products;
  for (const ComplexDouble z : to_host(totals)) products.emplace_back(z.re, z.im);
  left.front().space().ranks().sum(
      {reinterpret_cast<double*>(products.data()), 2 * products.size()});
  return products;
}

void add_combinations(Blocks in, std::span<const std::complex<double>> c, Blocks out,
                      ProductMethod method) {
  if (in.empty() || out.empty()) return;
  for_each_parity(in, out, [&](const auto& from, const auto& to) {
    if (uses_blas(method, std::min(from.count, to.count), fewest_for_combinations)) {
      combine_by_blas(from, c, to, /*adds=*/true);
    } else if (to.count == 1) {
      combine_by_loops<1>(from, c, to);
    } else {
      combine_by_loops<4>(from, c, to);
    }
  });
}

void recombine(Blocks v, std::span<const std::complex<double>> c) {
  for_each_parity(v, v, [&](const auto& from, const auto& to) {
    combine_by_blas(from, c, to, /*adds=*/false);
  });
}

}  // namespace modqcd
