#include "bench/meson_field_benchmark.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/errors.hpp"
#include "fields/back_end/runtime.hpp"
#include "fields/columns.hpp"
#include "kernels/all_to_all/meson_fields.hpp"

namespace modqcd::bench {
namespace {

using Number = std::complex<double>;

constexpr double seconds_for_each_product = 1;
constexpr double flops_of_a_product = 8;
constexpr Momentum momentum{1, 0, -1};

/// With smaller slices, a GPU would spend its time on copying the sums to the host.
Coordinate usual_lattice() {
  return back_end().is_gpu ? Coordinate{32, 32, 32, 4} : Coordinate{8, 8, 8, 4};
}

/// Of all ranks together. The matrices are large enough for the library's best rate.
double matrix_product_rate(const comm::Communicator& group) {
  const int size = back_end().is_gpu ? 4096 : 1024;
  std::vector<Number> numbers(static_cast<std::size_t>(size) * size);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = std::polar(1.0, 1.0 * i);
  std::vector<DeviceBuffer> buffers;
  std::vector<blas::Matrix<double>> m;
  for (int i = 0; i < 3; ++i) {
    buffers.push_back(DeviceBuffer::copy_of<Number>("a matrix", numbers));
    m.push_back({buffers.back().data<Number>(), size, size});
  }
  const double seconds = median_seconds(group, seconds_for_each_product, [&] {
    blas::multiply(blas::Left::plain, m[0], m[1], 0.0, m[2]);
  });
  return group.size() * flops_of_a_product * std::pow(size, 3) / seconds;
}

/// The relative difference in the last column from plain overlaps of each spin.
double error_of(const FermionSet& left, const FermionSet& right, const std::vector<Gamma>& gammas) {
  const Lattice& lattice = left.lattice();
  const MesonFields fields(left, right, gammas, momentum);
  const int j = right.size() - 1;
  const FermionField field(lattice);
  right.load(j, field);
  PlaneWave wave{.lattice = lattice.extents()};
  for (int i = 0; i < time_direction; ++i) wave.n[i] = -momentum[i];
  multiply(field, Profile(lattice, wave));
  const SliceMatrices by_spin = overlaps(left, field);

  double size = 0;
  double error = 0;
  for (int gamma = 0; gamma < std::ssize(gammas); ++gamma) {
    for (int t = 0; t < fields.slices; ++t) {
      for (int i = 0; i < fields.rows; ++i) {
        Number wanted = 0;
        for (int r = 0; r < FermionSet::bunch_size; ++r) {
          wanted += gammas[gamma].entry_in_row(r) *
                    by_spin.entries[by_spin.index(t, FermionSet::bunch_size * i + r,
                                                  gammas[gamma].column(r))];
        }
        const Number found = fields.entries[fields.index(gamma, t) + i * fields.columns + j];
        size += std::norm(wanted);
        error += std::norm(found - wanted);
      }
    }
  }
  return std::sqrt(error / size);
}

}  // namespace

Figures run(const MesonFieldBenchmark& benchmark, const comm::Communicator& group) {
  constexpr double allowed_error = 1e-11;
  const Coordinate extents = benchmark.lattice.value_or(usual_lattice());
  const Lattice lattice{group, even_decomposition(extents, group.size(), benchmark.grid)};
  const FermionSet left(lattice, benchmark.vectors);
  const FermionSet right(lattice, benchmark.vectors);
  left.fill_with_noise();
  right.fill_with_noise();
  std::vector<Gamma> gammas;
  for (int n = 1; n <= benchmark.gammas; ++n) gammas.push_back(numbered_gamma(n % numbered_gammas));

  const double error = error_of(left, right, gammas);
  if (!(error <= allowed_error)) {
    throw Error(fmt::format("the meson fields are wrong: their relative error is {:.1e}", error));
  }
  const double seconds = median_seconds(group, seconds_for_each_product, [&] {
    const MesonFields fields(left, right, gammas, momentum);
  });
  const double rate = flops_of_a_product * MesonFields::products_per_site(gammas.size()) *
                      static_cast<double>(volume(extents)) * std::pow(benchmark.vectors, 2) /
                      seconds;
  const double best_rate = matrix_product_rate(group);
  return {{"lattice", extents},
          {"grid", lattice.decomposition.grid},
          {"vectors", std::int64_t{benchmark.vectors}},
          {"gammas", std::int64_t{benchmark.gammas}},
          {"matrix_product", std::string(blas::is_tuned() ? "library" : "plain kernel")},
          {"seconds", seconds},
          {"flops_per_second", rate},
          {"matrix_product_flops_per_second", best_rate},
          {"fraction_of_matrix_product", rate / best_rate},
          {"error", error}};
}

}  // namespace modqcd::bench
