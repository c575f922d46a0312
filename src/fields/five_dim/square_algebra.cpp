#include "fields/five_dim/square_algebra.hpp"

#include <algorithm>

#include "fields/five_dim/format.hpp"
#include "fields/parallel.hpp"

namespace modqcd {
namespace {

using Vector = SingleFormat::Vector;
using Row = Spinor<Vector, max_batch>;

/// A block as a matrix of complex SIMD vectors, filled up to max_batch columns with zeros.
struct Rows {
  Complex<Vector>* numbers;
  int columns;
  SiteIndex count;

  explicit Rows(const FermionBlock& block)
      : numbers(block.words().data<Complex<Vector>>()),
        columns(block.columns()),
        count(static_cast<SiteIndex>(block.words().bytes() / sizeof(Complex<Vector>)) / columns) {
    if (block.precision() != SolverPrecision::single || block.space().parities().size() != 1) {
      throw Error("this algebra needs fermions of one parity in single precision");
    }
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Row load(SiteIndex row) const {
    Row values{};
    simd::unrolled<max_batch>([&](auto j) MODQCD_INLINE {
      if (j >= columns) return;
      simd::prefetch(&numbers[j * count + row] + 4);
      values[j] = numbers[j * count + row];
    });
    return values;
  }
};

/// Sums the products of one strand of rows. A hermitian matrix is kept as a real one, with the real
/// parts on and above the diagonal and the imaginary parts below it.
struct GramStrands {
  static constexpr int entries = max_batch * max_batch;
  /// A GPU's threads are all resident at once. A CPU's strands are runs of this many rows.
  static int strands_for(SiteIndex rows) {
    return static_cast<int>(runs_on_gpu ? 1 << 15 : (rows + 255) / 256);
  }

  Rows v;
  int strands;
  float* sums;  ///< [entry][strand]

  KOKKOS_FUNCTION void operator()(int strand) const {
    [[maybe_unused]] const simd::SubnormalsFlushed mode;
    Vector sum[max_batch][max_batch]{};
    const SiteIndex end = runs_on_gpu ? v.count : v.count * (strand + 1) / strands;
    for (SiteIndex row = runs_on_gpu ? strand : v.count * strand / strands; row < end;
         row += runs_on_gpu ? strands : 1) {
      Row x = v.load(row);
      simd::unrolled<entries>([&](auto n) MODQCD_INLINE {
        constexpr int i = decltype(n)::value / max_batch;
        constexpr int j = decltype(n)::value % max_batch;
        sum[i][j] = i <= j ? sum[i][j] + x[i].re * x[j].re + x[i].im * x[j].im
                           : sum[i][j] + x[i].re * x[j].im - x[i].im * x[j].re;
      });
    }
    simd::unrolled<entries>([&](auto n) MODQCD_INLINE {
      float total = 0;
      for (int lane = 0; lane < SingleFormat::lanes; ++lane) {
        total += simd::lane(sum[n / max_batch][n % max_batch], lane);
      }
      sums[SiteIndex{n} * strands + strand] = total;
    });
  }
};

/// A team for each entry.
struct AddStrands {
  const float* sums;
  int strands;
  double* totals;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& team) const {
    const float* const first = sums + SiteIndex{team.league_rank()} * strands;
    double total = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, strands), [&](int i, double& sum) { sum += first[i]; },
        total);
    if (team.team_rank() == 0) totals[team.league_rank()] = total;
  }
};

struct Square {
  Complex<float> entry[max_batch][max_batch]{};  ///< [column][row]

  Square(std::span<const std::complex<double>> c, int size) {
    for (int n = 0; n < size * size; ++n) {
      entry[n / size][n % size] = {static_cast<float>(c[n].real()),
                                   static_cast<float>(c[n].imag())};
    }
  }

  /// sum += x times this matrix.
  KOKKOS_FORCEINLINE_FUNCTION void add_product(const Row& x, Row& sum) const {
    // The sums are done in two halves, since one half already fills the registers of a CPU.
    simd::unrolled<2 * max_batch>([&](auto n) MODQCD_INLINE {
      constexpr int i = decltype(n)::value % max_batch;
      constexpr int first = decltype(n)::value / max_batch * (max_batch / 2);
      simd::unrolled<max_batch / 2>([&](auto k) MODQCD_INLINE {
        constexpr int j = first + decltype(k)::value;
        const Complex<float> z = entry[j][i];
        sum[j] = {simd::settled(sum[j].re + z.re * x[i].re - z.im * x[i].im),
                  simd::settled(sum[j].im + z.re * x[i].im + z.im * x[i].re)};
      });
    });
  }
};

struct MixColumns {
  Rows u;
  Square a;
  Rows v;
  Square b;
  Rows out;

  /// Rows for each work item.
  static constexpr int run = runs_on_gpu ? 1 : spin_colours;

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    [[maybe_unused]] const simd::SubnormalsFlushed mode;
    for (SiteIndex row = item * run; row < (item + 1) * run; ++row) {
      Row x = u.load(row);
      Row y = v.load(row);
      Row sum{};
      a.add_product(x, sum);
      b.add_product(y, sum);
      simd::unrolled<max_batch>([&](auto j) MODQCD_INLINE {
        if (j < out.columns) out.numbers[j * out.count + row] = sum[j];
      });
    }
  }
};

}  // namespace

Coefficients gram_matrix(const FermionBlock& v, DeviceBuffer& room) {
  constexpr int entries = GramStrands::entries;
  const Rows rows(v);
  const int strands = GramStrands::strands_for(rows.count);
  const std::size_t total_bytes = sizeof(double) * entries;
  const std::size_t bytes = total_bytes + sizeof(float) * entries * strands;
  if (room.bytes() < bytes) room = {"partial sums", bytes};
  auto* const sums = reinterpret_cast<float*>(room.data<double>() + entries);
  Kokkos::parallel_for(
      "gram_strands",
      Kokkos::RangePolicy<ExecutionSpace, vendor::LaunchBounds<128, 256>>(0, strands),
      GramStrands{rows, strands, sums});
  Kokkos::parallel_for("add_gram_strands", Kokkos::TeamPolicy<>(entries, runs_on_gpu ? 256 : 1),
                       AddStrands{sums, strands, room.data<double>()});

  std::array<double, entries> totals{};
  room.part(0, total_bytes).copy_to_host(totals.data());
  v.space().ranks().sum(totals);
  Coefficients gram;
  for (int j = 0; j < v.columns(); ++j) {
    for (int i = 0; i < v.columns(); ++i) {
      const auto [low, high] = std::minmax(i, j);
      const double imaginary = i == j ? 0 : totals[high * max_batch + low];
      gram.emplace_back(totals[low * max_batch + high], i > j ? imaginary : -imaginary);
    }
  }
  return gram;
}

void mix_columns(const FermionBlock& u, std::span<const std::complex<double>> a,
                 const FermionBlock& v, std::span<const std::complex<double>> b,
                 const FermionBlock& out) {
  const MixColumns kernel{Rows(u), {a, out.columns()}, Rows(v), {b, out.columns()}, Rows(out)};
  Kokkos::parallel_for("mix_columns", SiteRange(0, kernel.out.count / kernel.run), kernel);
}

}  // namespace modqcd
