#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"
#include "bench/copy_bandwidth.hpp"
#include "bench/launch_overhead.hpp"
#include "bench/sample_fields.hpp"
#include "bench/solver_benchmarks.hpp"
#include "kernels/dirac/conversions.hpp"
#include "kernels/dirac/schur_operator.hpp"

namespace modqcd::bench {
namespace {

/// The same random 4D field everywhere, with other factors for each column and slice.
FiveDimField random_input(const dirac::Stencil& stencil, int columns) {
  const FermionField noise = random_fermion(stencil.board().lattice());
  FiveDimField input(stencil.shape(), SolverPrecision::full);
  for (int column = 0; column < columns; ++column) {
    for (int s = 0; s < stencil.shape().ls; ++s) {
      const double angle = 1 + s * (column + 1.0);
      dirac::add_to_slices(stencil.board(), Parity::odd,
                           {column, s, s, std::cos(angle), std::sin(angle)}, noise, input);
    }
  }
  return input;
}

/// The larger of two relative errors of z = M†M p: its distance from the result in double
/// precision, and how far that one is from obeying |p + z|² - |p - z|² = 4 |M p|².
double error_of(const FiveDimField& z, const FiveDimField& p, dirac::SchurOperator& exact,
                int columns) {
  const FiveDimField w = exact.stencil().make_field();
  const FiveDimField other = exact.stencil().make_field();
  exact.apply_k(p, w);
  const PerColumn m_p = exact.apply(p, w, w);
  dirac::add(z, other);
  const PerColumn distance = exact.apply_adjoint(w, other, for_all_columns(-1), &other);
  const PerColumn size = exact.apply_adjoint(w, other);
  const PerColumn plus = exact.apply_adjoint(w, other, for_all_columns(1), &p);
  const PerColumn minus = exact.apply_adjoint(w, other, for_all_columns(-1), &p);

  double worst = 0;
  for (int i = 0; i < columns; ++i) {
    for (const double error :
         {std::sqrt(distance[i] / size[i]), std::abs((plus[i] - minus[i]) / (4 * m_p[i]) - 1)}) {
      worst = std::isnan(error) ? error : std::max(worst, error);
    }
  }
  return worst;
}

double allowed_error(SolverPrecision precision) {
  return precision == SolverPrecision::half     ? 3e-4
         : precision == SolverPrecision::single ? 3e-6
                                                : 1e-12;
}

}  // namespace

Figures run(const DiracBenchmark& benchmark, const comm::Communicator& group) {
  const Lattice lattice{group, even_decomposition(benchmark.lattice, group.size(), benchmark.grid)};
  const double bandwidth = copy_bandwidth(group);
  const QuarkAction action = benchmark_action(benchmark.ls, 0.05);
  const GaugeField links = random_links(lattice);
  links.exchange_halo();

  const int bundles = dirac::bundles_for(benchmark.batch);
  const int columns = bundles * lane_layout(benchmark.precision).columns;
  const auto board = dirac::make_checkerboard(lattice, action.ls(), bundles, benchmark.precision);
  dirac::SchurOperator schur(board, links, action, benchmark.precision, bundles);
  const FiveDimField input = random_input(schur.stencil(), columns);
  const FiveDimField p = schur.stencil().make_field();
  const FiveDimField w = schur.stencil().make_field();
  const FiveDimField z = schur.stencil().make_field();
  dirac::copy_scaled(for_all_columns(1), input, p);

  const double seconds = median_seconds(group, 1.5, [&] { schur.apply_normal(p, w, z); }) / columns;

  dirac::SchurOperator exact(board, links, action, SolverPrecision::full, bundles);
  const double error = error_of(z, input, exact, columns);
  if (!(error <= allowed_error(benchmark.precision))) {
    throw Error(
        fmt::format("the benchmark's result is wrong: its relative error is {:.1e}", error));
  }

  // K reads and writes a field, each hop does too, and two hops read a third.
  const double bytes = (12.0 * FiveDimField::bytes_needed(p.shape(), p.precision()) +
                        4.0 * schur.stencil().links().entries(Parity::odd).bytes()) *
                       group.size() / columns;
  Figures figures{{"lattice", benchmark.lattice},
                  {"ls", benchmark.ls},
                  {"precision", std::string(name_of(benchmark.precision))},
                  {"grid", lattice.decomposition.grid},
                  {"batch", columns},
                  {"link_rows", schur.stencil().links().rows()},
                  {"seconds_per_normal_op", seconds},
                  {"bytes_per_normal_op", bytes},
                  {"bytes_per_second", bytes / seconds},
                  {"copy_bytes_per_second", bandwidth},
                  {"fraction_of_copy_bandwidth", bytes / seconds / bandwidth},
                  {"relative_error", error}};
  for (Figure& figure : launch_overhead(schur, p, z)) figures.push_back(std::move(figure));
  return figures;
}

}  // namespace modqcd::bench
