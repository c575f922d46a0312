#include "solvers/distilled_traces.hpp"

#include <Eigen/Core>

namespace modqcd {
namespace {

using Matrix = Eigen::MatrixXcd;
using MatrixView = Eigen::Map<const Matrix>;

constexpr int spin_count = 4;

MatrixView on_slice(const SliceMatrices& matrices, int t) {
  return {&matrices.entries[matrices.index(t)], matrices.rows, matrices.columns};
}

/// Φ(t) τ Φ(t0)†, where each Φ is the unit matrix in spin.
Matrix between_elementals(const MatrixView& at_sink, Matrix tau, const MatrixView& at_source) {
  const Eigen::Index n = at_sink.rows();
  for (int spin = 0; spin < spin_count; ++spin) {
    tau.middleRows(spin * n, n) = at_sink * tau.middleRows(spin * n, n);
    tau.middleCols(spin * n, n) = tau.middleCols(spin * n, n) * at_source.adjoint();
  }
  return tau;
}

/// Tr[ Γsink first Γsource γ5 second† γ5 ]
std::complex<double> meson_trace(const GammaPair& pair, const Matrix& first,
                                 const MatrixView& second) {
  const Eigen::Index n = first.rows() / spin_count;
  const Gamma left = gamma_5 * pair.sink;
  const Gamma right = pair.source * gamma_5;
  std::complex<double> sum = 0;
  for (int a = 0; a < spin_count; ++a) {
    for (int b = 0; b < spin_count; ++b) {
      sum += left.entry_in_row(a) * right.entry_in_row(b) *
             first.block(left.column(a) * n, b * n, n, n)
                 .cwiseProduct(second.block(a * n, right.column(b) * n, n, n).conjugate())
                 .sum();
    }
  }
  return sum;
}

}  // namespace

std::vector<std::complex<double>> distilled_mesons(const SliceMatrices& first,
                                                   const SliceMatrices& second, int first_slice,
                                                   const SliceMatrices& elementals,
                                                   std::span<const GammaPair> pairs,
                                                   int source_time, const Lattice& lattice) {
  const int slices = lattice.extents()[time_direction];
  const comm::Communicator& ranks = lattice.communicator;
  SliceMatrices traces(1, slices, static_cast<int>(pairs.size()));
  for (int own = 0; first.index(own) < first.entries.size(); ++own) {
    const int t = first_slice + own;
    const int k = (t - source_time + slices) % slices;
    const Matrix smeared = between_elementals(on_slice(elementals, t), on_slice(first, own),
                                              on_slice(elementals, source_time));
    for (int i = 0; i < traces.columns; ++i) {
      traces.entries[traces.index(0, k, i)] = meson_trace(pairs[i], smeared, on_slice(second, own));
    }
  }
  traces.sum_over(ranks);
  return traces.entries;
}

}  // namespace modqcd
