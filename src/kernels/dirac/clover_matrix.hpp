#pragma once

#include <array>

#include "base/quark_action.hpp"
#include "fields/field.hpp"
#include "fields/five_dim/fermion_block.hpp"
#include "kernels/dirac/site_matrix.hpp"

namespace modqcd::dirac {

/// A hermitian 6×6 block for each chirality at each site: the part A of the operator of
/// docs/clover.md that stays on a site, or its inverse. Without a clover term it is just a number.
class CloverMatrix final : public SiteMatrix {
 public:
  static constexpr int block_size = 6;
  static constexpr int block_reals = block_size * block_size;

  /// A block has its diagonal first, and then each entry below that as two real numbers.
  static constexpr int below_diagonal(int row, int column) {
    return block_size + row * (row - 1) + 2 * column;
  }

  /// A. The halo of `links` must be filled.
  CloverMatrix(FermionSpace space, const GaugeField& links, const QuarkAction& action);

  /// An InputError if it is singular at any site. Collective.
  [[nodiscard]] CloverMatrix inverse() const;

  /// Both blocks of each seat, P+ first, in a CoefficientLayout; or empty, for a number. Those in
  /// single precision are made when they are first asked for.
  [[nodiscard]] const DeviceBuffer& entries(Parity parity, SolverPrecision precision) const;
  /// That number.
  [[nodiscard]] double multiple_of_one() const { return multiple_; }

 private:
  [[nodiscard]] bool is_a_number() const { return in_double_.front().bytes() == 0; }

  FermionSpace space_;
  double multiple_;
  std::array<DeviceBuffer, 2> in_double_;  ///< by parity
  mutable std::array<DeviceBuffer, 2> in_single_;
};

}  // namespace modqcd::dirac
