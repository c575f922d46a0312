// The set-up has three stages.
//
//  1. Noise is filtered until only low modes are left in it. Cut into blocks, it is the basis W.
//  2. The low modes of W† N W are found on the coarse lattice, where a step costs little.
//  3. N itself is applied to each of them once, to make them conjugate.
#include "solvers/multigrid/compressed_modes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <optional>

#include "base/errors.hpp"
#include "fields/field.hpp"
#include "fields/five_dim/column_algebra.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "solvers/multigrid/basis_search.hpp"
#include "solvers/multigrid/coarse_algebra.hpp"
#include "solvers/multigrid/coarse_modes.hpp"
#include "solvers/parts.hpp"

namespace modqcd {
namespace {

using dense::Matrix;

/// Each rank holds a few dense matrices of the number of modes.
constexpr SiteIndex largest_count = 4096;

constexpr int components_for(int basis) {
  return BlockBasis::pieces_of_a_block * basis;
}

/// For a rank with this many sites. Blocks that lie on several ranks add to that.
std::size_t coarse_vector_bytes(const CompressionSettings& settings, SiteIndex local_sites) {
  const SiteIndex blocks = (local_sites - 1) / volume(settings.block) + 1;
  return sizeof(CoarseVectors::Number) * blocks * components_for(settings.basis);
}

/// Coarse vectors of noise, as totals. They do not depend on the layout.
CoarseVectors coarse_noise(const BlockBasis& basis, int columns) {
  const CountedRandom random(0, "coarse modes");
  const CoarseVectors shares = basis.coarse_zeros(columns);
  const FermionBlock room(basis.space(), max_batch, SolverPrecision::half);
  for_each_batch(columns, max_batch, [&](int first, int count) {
    fill_with_noise(room.columns(0, count), random, first);
    basis.project(room.columns(0, count), shares.columns(first, count));
  });
  wait_for_kernels();  // before `room` is freed
  return CoarseExchange(basis.coarse_lattice()).totals(shares);
}

/// The products u_i† u_j and u_i† N u_j.
struct Products {
  Matrix norms;
  Matrix energies;
};

Products products_among(const CompressedModes& modes, LinearOperator& n,
                        const std::optional<Chebyshev>& smoother,
                        const std::function<void()>& between_steps) {
  const BlockBasis& basis = modes.basis;
  const int count = modes.coarse.columns();
  Products products{Matrix(count, count), Matrix(count, count)};
  for_each_batch(count, max_batch, [&](int first, int columns) {
    between_steps();
    const FermionBlock v = n.workspace()->scratch(basis.space(), columns, SolverPrecision::half);
    const CoarseVectors shares = basis.coarse_zeros(columns);
    const auto project_into = [&](Matrix& target) {
      basis.project(v, shares);
      target.middleCols(first, columns) = overlaps(n.space().ranks(), modes.coarse, shares);
    };
    basis.expand(modes.coarse.columns(first, columns), v);
    // S commutes with N, so the left mode's S can act on the right one.
    for (int side = 0; smoother && side < 2; ++side) damp(n, *smoother, v);
    project_into(products.norms);
    for_each_part(v, [&](const Part& of) { n.apply(of(v), of(v)); });
    project_into(products.energies);
  });
  return products;
}

Matrix hermitian_part(const Matrix& m) {
  return (m + m.adjoint()) / 2;
}

}  // namespace

CompressionSettings CompressionSettings::for_lattice(const Coordinate& lattice) {
  constexpr SiteIndex sites_per_mode = 640;
  const SiteIndex sites = volume(lattice);
  CompressionSettings settings{.block = CoarseLattice::default_block(lattice),
                               .basis = sites < SiteIndex{1} << 16 ? 24 : 48};
  const auto count = static_cast<int>(std::clamp<SiteIndex>(sites / sites_per_mode, 48, 2048));
  settings.count = std::min(count, settings.most_modes(lattice));
  return settings;
}

int CompressionSettings::largest_basis(int ls) const {
  const SiteIndex numbers_in_a_piece = volume(block) / 2 * (ls / 2) * FermionField::site_components;
  return static_cast<int>(std::min<SiteIndex>(numbers_in_a_piece / 2, 1024));
}

int CompressionSettings::most_modes(const Coordinate& lattice) const {
  const SiteIndex numbers = volume(lattice) / volume(block) * components_for(basis);
  return static_cast<int>(std::min(numbers / 2, largest_count));
}

std::size_t CompressionSettings::bytes_needed(SiteIndex local_sites, int ls) const {
  return basis * FermionBlock::bytes_needed(local_sites, ls, SolverPrecision::half) +
         count * coarse_vector_bytes(*this, local_sites);
}

// The coarse operator, its gathered input, and copies of the coarse vectors; or else a
// snapshot that is being loaded.
std::size_t CompressionSettings::set_up_bytes(SiteIndex local_sites, int ls, bool is_gpu) const {
  const auto fermions = [&](int number, SolverPrecision precision) {
    return number * FermionBlock::bytes_needed(local_sites, ls, precision);
  };
  const int coarse_vectors =
      CoarseLattice::most_neighbours * (components_for(basis) + GalerkinOperator::best_batch) +
      3 * count;
  return fermions(max_batch + 4 * best_batch(is_gpu), SolverPrecision::half) +
         std::max(coarse_vectors * coarse_vector_bytes(*this, local_sites),
                  fermions(basis, SolverPrecision::single));
}

std::string CompressionSettings::identity() const {
  return fmt::format("{} {}modes on {} basis vectors in blocks of {}", count,
                     is_smoothed ? "smoothed " : "", basis, to_string(block));
}

Chebyshev mode_smoother(double top) {
  return Chebyshev::of_degree(/*degree=*/24, /*height=*/30, top);
}

CompressionOutcome compressed_low_modes(LinearOperator& n, const CompressionSettings& settings,
                                        Checkpoint& checkpoint) {
  BasisSearch search(n, settings.block, settings.basis, checkpoint);
  const BlockBasis& basis = search.run();
  const auto between_steps = [&] { search.offer_snapshot(); };
  std::int64_t applications = search.applications();

  CompressedModes modes = [&] {
    const GalerkinOperator coarse(n, basis, between_steps);
    applications += std::int64_t{coarse.neighbours()} * basis.components();
    return CompressedModes{basis, lowest_coarse_modes(coarse, coarse_noise(basis, settings.count),
                                                      search.top(), between_steps)};
  }();

  std::optional<Chebyshev> smoother;
  if (settings.is_smoothed) smoother = mode_smoother(search.top());
  const auto [norms, energies] = products_among(modes, n, smoother, between_steps);
  applications += std::int64_t{settings.count} * (1 + (smoother ? 2 * smoother->degree : 0));
  const Matrix t = dense::orthonormaliser(hermitian_part(energies));
  if (!t.allFinite()) throw SolveError("the operator is singular among its low modes");
  modes.coarse = combinations(basis.coarse_lattice(), modes.coarse, t);

  const Eigen::VectorXd values =
      dense::eigenvalues(dense::product(t.adjoint(), dense::product(hermitian_part(norms), t)))
          .reverse()
          .cwiseInverse();
  n.workspace()->trim();
  return {modes, {values.begin(), values.end()}, applications};
}

CompressedInverse::CompressedInverse(const CompressedModes& modes)
    : modes_(modes),
      coarse_(modes.basis.coarse_zeros(max_batch)),
      parts_(1, modes.coarse.columns(), max_batch) {}

void CompressedInverse::apply(const FermionBlock& in, const FermionBlock& out,
                              Workspace& workspace) const {
  const BlockBasis& basis = modes_.basis;
  if (!basis.suits(in) || !basis.suits(out)) {
    const FermionBlock v = workspace.scratch(basis.space(), in.columns(), SolverPrecision::half);
    copy(in, v);
    apply(v, v, workspace);
    copy(v, out);
    return;
  }
  const CoarseVectors coarse = coarse_.columns(0, in.columns());
  const CoarseVectors parts = parts_.columns(0, in.columns());
  basis.project(in, coarse);
  blas::multiply(blas::Left::adjoint, modes_.coarse.matrix(), coarse.matrix(), 0.0F,
                 parts.matrix());
  sum_over_ranks(basis.space().ranks(), parts);
  blas::multiply(blas::Left::plain, modes_.coarse.matrix(), parts.matrix(), 0.0F, coarse.matrix());
  basis.expand(coarse, out);
}

}  // namespace modqcd
