// A plane wave exp(i k x) on one component comes back as exp(i k x) Σ_d A(x, d) exp(i k d). With as
// many momenta k as displacements d, those sums give each matrix A(x, d).
#include "solvers/multigrid/galerkin_operator.hpp"

#include <numbers>

#include "fields/back_end/runtime.hpp"
#include "solvers/multigrid/coarse_algebra.hpp"
#include "solvers/parts.hpp"

namespace modqcd {
namespace {

/// exp(i k x). A step of `wave` is about a third of a turn, which keeps the waves far apart.
std::complex<double> phase(const CoarseLattice& lattice, const Coordinate& wave,
                           const Coordinate& x) {
  double turns = 0;
  for (int mu = 0; mu < dimensions; ++mu) {
    const int extent = lattice.extents()[mu];
    const int third = (extent + 1) / 3;
    turns += static_cast<double>(wave[mu] * third * x[mu]) / extent;
  }
  return std::polar(1.0, 2 * std::numbers::pi * turns);
}

/// Entry (d, k) is what the sum of wave k adds to A(x, d).
dense::Matrix unmixing(const CoarseLattice& lattice, const std::vector<Coordinate>& steps) {
  dense::Matrix phases(steps.size(), steps.size());
  for (int k = 0; k < phases.rows(); ++k) {
    for (int d = 0; d < phases.cols(); ++d) phases(k, d) = phase(lattice, steps[k], steps[d]);
  }
  const dense::Matrix root =
      dense::inverse_of_upper(dense::cholesky_factor(dense::product(phases.adjoint(), phases)));
  return dense::product(dense::product(root, root.adjoint()), phases.adjoint());
}

SiteList neighbours_in(const CoarseExchange& halo, const CoarseLattice& lattice,
                       const std::vector<Coordinate>& steps) {
  std::vector<int> sites;
  for (int site = 0; site < lattice.sites(); ++site) {
    for (const Coordinate& step : steps) {
      sites.push_back(halo.site_at(lattice.displaced(lattice.position(site), step)));
    }
  }
  return SiteList(sites);
}

}  // namespace

GalerkinOperator::GalerkinOperator(LinearOperator& n, const BlockBasis& basis,
                                   const std::function<void()>& between_steps)
    : lattice_(basis.coarse_lattice()),
      components_(basis.components()),
      displacements_(lattice_.displacements()),
      halo_(lattice_, displacements_),
      neighbour_sites_(neighbours_in(halo_, lattice_, displacements_)),
      matrices_(lattice_.sites(), neighbours() * components_ * components_, 1) {
  const dense::Matrix weights = unmixing(lattice_, displacements_);
  const int sites = lattice_.sites();
  const CoarseExchange exchange(lattice_);
  for (int k = 0; k < neighbours(); ++k) {
    const auto wave = [&](int site) {
      return phase(lattice_, displacements_[k], lattice_.position(site));
    };
    const CoarseVectors probes = basis.coarse_zeros(components_);
    const CoarseVectors phases =
        coarse_vectors_of(sites, 1, 1, [&](int site, int /*i*/, int /*j*/) { return wave(site); });
    set_diagonals(phases, probes);
    for_each_batch(components_, max_batch, [&](int first, int count) {
      between_steps();
      const FermionBlock v = n.workspace()->scratch(basis.space(), count, SolverPrecision::half);
      basis.expand(probes.columns(first, count), v);
      for_each_part(v, [&](const Part& of) { n.apply(of(v), of(v)); });
      basis.project(v, probes.columns(first, count));
    });
    const CoarseVectors parts = coarse_vectors_of(
        sites, neighbours(), 1,
        [&](int site, int d, int /*column*/) { return weights(d, k) * conj(wave(site)); });
    add_to_matrices(exchange.totals(probes), parts, matrices_);
    wait_for_kernels();  // before this wave's vectors are freed
  }
}

void GalerkinOperator::apply(const CoarseVectors& in, const CoarseVectors& out) const {
  const int size = in.components();
  if (!gathered_ || gathered_->columns() < in.columns()) {
    gathered_.emplace(neighbour_sites_.size(), size, in.columns());
  }
  const CoarseVectors gathered = gathered_->columns(0, in.columns());
  gather(halo_.totals(owned_shares(lattice_, in)), neighbour_sites_, gathered);
  blas::multiply_each(lattice_.sites(), {matrices_.entries(), size, neighbour_sites_.size() * size},
                      gathered.matrix(), out.matrix());
}

}  // namespace modqcd
