// Eigen's algorithms take long to compile, so the solvers share them through this file.
#include "solvers/dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <limits>

namespace modqcd::dense {

Matrix cholesky_factor(const Matrix& g) {
  const Eigen::LLT<Matrix> factors(g);
  if (factors.info() == Eigen::Success) return factors.matrixU();
  return Matrix::Constant(g.rows(), g.cols(), std::numeric_limits<double>::quiet_NaN());
}

Matrix inverse_of_upper(const Matrix& r) {
  return r.triangularView<Eigen::Upper>().solve(Matrix::Identity(r.rows(), r.cols()));
}

Matrix orthonormaliser(Matrix gram) {
  const Eigen::VectorXcd diagonal = gram.diagonal();
  for (double shift = 1e-6;; shift *= 10) {
    gram.diagonal() = (1 + shift) * diagonal;
    const Matrix r = cholesky_factor(gram);
    if (r.allFinite() || shift > 1) return inverse_of_upper(r);
  }
}

Eigen::VectorXd eigenvalues(const Matrix& h) {
  return Eigen::SelfAdjointEigenSolver<Matrix>(h, Eigen::EigenvaluesOnly).eigenvalues();
}

Matrix product(const Matrix& a, const Matrix& b) {
  return a * b;
}

}  // namespace modqcd::dense
