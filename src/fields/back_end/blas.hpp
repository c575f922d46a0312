// Products of dense complex matrices in the memory of the back end.
#pragma once

#include <complex>

namespace modqcd::blas {

/// The row runs fastest, and columns follow each other without gaps.
template <class Real>
struct Matrix {
  std::complex<Real>* entries;
  int rows;
  int columns;
};

enum class Left { plain, adjoint };

/// c = a b + kept × c, or the same with a†. Like a kernel, it may return before it has finished.
/// `Real` is float or double.
template <class Real>
void multiply(Left form, const Matrix<Real>& a, const Matrix<Real>& b, Real kept,
              const Matrix<Real>& c);

/// c_k = a_k b_k for each k < count. The a_k stand side by side in a, and the b_k and c_k one below
/// the other in b and c. A GPU may round their entries to 11 bits.
void multiply_each(int count, const Matrix<float>& a, const Matrix<float>& b,
                   const Matrix<float>& c);

/// Whether a tuned library does that: the system's BLAS on CPUs, or cuBLAS where it is installed.
/// Otherwise a plain kernel does.
bool is_tuned();

}  // namespace modqcd::blas
