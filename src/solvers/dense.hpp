// Between the coefficients that kernels take and Eigen's matrices.
#pragma once

#include <Eigen/Core>
#include <complex>
#include <span>
#include <vector>

namespace modqcd::dense {

using Matrix = Eigen::MatrixXcd;

inline std::span<const std::complex<double>> entries(const Matrix& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.size())};
}

inline Matrix with_rows(Eigen::Index rows, const std::vector<std::complex<double>>& entries) {
  return Matrix::Map(entries.data(), rows, std::ssize(entries) / rows);
}

/// The upper triangular R of g = R† R. It has NaN if g is not positive.
Matrix cholesky_factor(const Matrix& g);

Matrix inverse_of_upper(const Matrix& r);

/// An upper triangular T that makes V T orthonormal, given V† V in single precision. If V is nearly
/// rank-deficient, the columns that rounding cannot resolve come out shorter than 1, rather than as
/// NaN.
Matrix orthonormaliser(Matrix gram);

/// Of a hermitian matrix, rising.
Eigen::VectorXd eigenvalues(const Matrix& h);

Matrix product(const Matrix& a, const Matrix& b);

}  // namespace modqcd::dense
