#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/coarse/block_basis.hpp"
#include "solvers/chebyshev.hpp"
#include "solvers/checkpoint.hpp"

namespace modqcd {

struct CompressionSettings {
  Coordinate block{};
  int basis = 0;  ///< the fermions of the BlockBasis
  int count = 0;  ///< of the modes
  /// Whether the modes are meant to be used with mode_smoother(), or else as they are.
  bool is_smoothed = false;

  /// What a multigrid solve on this lattice should have.
  static CompressionSettings for_lattice(const Coordinate& lattice);

  /// Upper limits for `basis` and `count`. They are at most half the dimension of one piece of a
  /// block, and half that of the coarse space.
  [[nodiscard]] int largest_basis(int ls) const;
  [[nodiscard]] int most_modes(const Coordinate& lattice) const;

  /// For a rank with this many sites: what the modes take, and what their set-up takes beside them.
  [[nodiscard]] std::size_t bytes_needed(SiteIndex local_sites, int ls) const;
  [[nodiscard]] std::size_t set_up_bytes(SiteIndex local_sites, int ls, bool is_gpu) const;

  /// "256 modes on 48 basis vectors in blocks of 4x4x4x4". Stored sets are matched by it.
  [[nodiscard]] std::string identity() const;
};

/// The low modes of a positive operator N, in a small share of their memory. Mode i is u_i = W c_i,
/// where W is a basis of blocks and c_i a coarse vector; a smoothed one is S W c_i.
///
/// They are no eigenvectors, but span nearly the lowest, and u_i† N u_j = δ_ij. So Σ_i u_i u_i† is
/// the inverse of N among them. This is a handle: copies share the numbers.
struct CompressedModes {
  BlockBasis basis;
  CoarseVectors coarse;  ///< totals
};

/// S(N) is this polynomial, divided by its value at 0. It smooths the steps between blocks, which
/// make most of a mode's Rayleigh quotient. `top` is an upper bound on the spectrum.
Chebyshev mode_smoother(double top);

struct CompressionOutcome {
  CompressedModes modes;
  /// The eigenvalues of N among the modes, rising. Each is an upper bound on the true one.
  std::vector<double> ritz_values;
  std::int64_t applications = 0;  ///< of N to one fermion
};

/// Finds them without ever holding them expanded. N must act on one parity, and reach no further
/// than four hops. Throws a SolveError, or what the checkpoint throws. Collective.
CompressionOutcome compressed_low_modes(LinearOperator& n, const CompressionSettings& settings,
                                        Checkpoint& checkpoint);

/// Σ_i W c_i c_i† W†. All columns of a call share its two passes over the basis.
class CompressedInverse {
 public:
  explicit CompressedInverse(const CompressedModes& modes);

  /// The blocks may have any precision, and may be the same. Collective.
  void apply(const FermionBlock& in, const FermionBlock& out, Workspace& workspace) const;

 private:
  CompressedModes modes_;
  CoarseVectors coarse_;  ///< room for max_batch columns
  CoarseVectors parts_;   ///< likewise, by mode
};

}  // namespace modqcd
