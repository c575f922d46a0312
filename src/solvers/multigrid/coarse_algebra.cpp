#include "solvers/multigrid/coarse_algebra.hpp"

#include "fields/back_end/runtime.hpp"

namespace modqcd {

void sum_over_ranks(const comm::Communicator& ranks, dense::Matrix& numbers) {
  ranks.sum({reinterpret_cast<double*>(numbers.data()), 2 * dense::entries(numbers).size()});
}

void sum_over_ranks(const comm::Communicator& ranks, const CoarseVectors& numbers) {
  if (ranks.size() == 1) return;
  std::vector<CoarseVectors::Number> on_host = numbers.to_host();
  auto entries = Eigen::VectorXcf::Map(on_host.data(), std::ssize(on_host));
  dense::Matrix sums = entries.cast<std::complex<double>>();
  sum_over_ranks(ranks, sums);
  entries = sums.cast<CoarseVectors::Number>();
  numbers.copy_from_host(on_host);
}

dense::Matrix overlaps(const comm::Communicator& ranks, const CoarseVectors& totals,
                       const CoarseVectors& shares) {
  const CoarseVectors products(1, totals.columns(), shares.columns());
  blas::multiply(blas::Left::adjoint, totals.matrix(), shares.matrix(), 0.0F, products.matrix());
  dense::Matrix sums =
      Eigen::MatrixXcf::Map(products.to_host().data(), totals.columns(), shares.columns())
          .cast<std::complex<double>>();
  sum_over_ranks(ranks, sums);
  return sums;
}

CoarseVectors combinations(const CoarseLattice& lattice, const CoarseVectors& v,
                           const dense::Matrix& c) {
  const auto columns = static_cast<int>(c.cols());
  const CoarseVectors factors = coarse_vectors_of(
      1, v.columns(), columns, [&](int /*site*/, int i, int column) { return c(i, column); });
  CoarseVectors result(v.sites(), v.components(), columns);
  blas::multiply(blas::Left::plain, v.matrix(), factors.matrix(), 0.0F, result.matrix());
  wait_for_kernels();  // before the factors are freed
  return CoarseExchange(lattice).totals(owned_shares(lattice, result));
}

}  // namespace modqcd
