#include "kernels/dirac/clover_operator.hpp"

namespace modqcd {

// Coefficients lie in the lanes as spinors do, so they are counted in spinors of 24 real numbers.
// It holds the links and K in both precisions, and A in double.
std::size_t CloverOperator::bytes_needed(SiteIndex local_sites, const QuarkAction& action) {
  constexpr int for_links = 6;
  const int for_clover = action.has_clover_term() ? 3 : 0;
  const auto spinors = [&](int count, SolverPrecision precision) {
    return 2 * FermionBlock::bytes_needed(local_sites, 1, precision) * count;
  };
  return local_sites * Checkerboard::table_bytes +
         spinors(for_links + for_clover, SolverPrecision::single) +
         spinors(for_links + 2 * for_clover, SolverPrecision::full);
}

}  // namespace modqcd
