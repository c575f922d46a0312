#include "fields/back_end/blas.hpp"

#include <tuple>
#include <type_traits>

#include "base/log.hpp"
#include "fields/back_end/gpu_vendor.hpp"
#include "fields/parallel.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cublas_v2.h>
#include <dlfcn.h>
#endif

namespace modqcd::blas {

#ifndef MODQCD_FOR_GPU

// Every BLAS has Fortran's names. The last two arguments are the lengths of the first two.
template <class Real>
using Gemm = void(const char*, const char*, const int*, const int*, const int*,
                  const std::complex<Real>*, const std::complex<Real>*, const int*,
                  const std::complex<Real>*, const int*, const std::complex<Real>*,
                  std::complex<Real>*, const int*, std::size_t, std::size_t);
extern "C" Gemm<float> cgemm_;   // NOLINT(readability-identifier-naming)
extern "C" Gemm<double> zgemm_;  // NOLINT(readability-identifier-naming)

template <class Real>
void multiply(Left form, const Matrix<Real>& a, const Matrix<Real>& b, Real kept,
              const Matrix<Real>& c) {
  const std::complex<Real> one = 1;
  const std::complex<Real> beta = kept;
  std::get<Gemm<Real>*>(std::tuple(&cgemm_, &zgemm_))(
      form == Left::adjoint ? "C" : "N", "N", &c.rows, &c.columns, &b.rows, &one, a.entries,
      &a.rows, b.entries, &b.rows, &beta, c.entries, &c.rows, 1, 1);
}

bool is_tuned() {
  return true;
}

#else

namespace {

template <class Real>
void multiply_plainly(Left form, const Matrix<Real>& a, const Matrix<Real>& b, Real kept,
                      const Matrix<Real>& c) {
  const auto* const left = reinterpret_cast<const Complex<Real>*>(a.entries);
  const auto* const right = reinterpret_cast<const Complex<Real>*>(b.entries);
  auto* const out = reinterpret_cast<Complex<Real>*>(c.entries);
  const SiteIndex rows = c.rows;
  const SiteIndex terms = b.rows;
  Kokkos::parallel_for(
      "matrix_product", SiteRange(0, rows * c.columns), KOKKOS_LAMBDA(SiteIndex entry) {
        const SiteIndex i = entry % rows;
        Complex<Real> sum = kept == 0 ? Complex<Real>{} : kept * out[entry];
        for (SiteIndex k = 0; k < terms; ++k) {
          sum += (form == Left::adjoint ? conj(left[i * terms + k]) : left[k * rows + i]) *
                 right[entry / rows * terms + k];
        }
        out[entry] = sum;
      });
}

#ifdef KOKKOS_ENABLE_CUDA

/// cuBLAS is loaded at its first use. It is some fifty times the size of the program, and most jobs
/// never need it.
class VendorLibrary {
 public:
  VendorLibrary() {
    const std::string name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
    library_ = dlopen(name.c_str(), RTLD_NOW);
    if (library_ == nullptr) {
      log::note("found no " + name + ", so wide matrix products are slower than they could be");
      return;
    }
    check(find<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle_));
    check(find<decltype(cublasSetStream_v2)>("cublasSetStream_v2")(handle_,
                                                                   Kokkos::Cuda().cuda_stream()));
  }

  explicit operator bool() const { return library_ != nullptr; }

  template <class Real>
  void multiply(Left form, const Matrix<Real>& a, const Matrix<Real>& b, Real kept,
                const Matrix<Real>& c) const {
    constexpr bool is_single = std::is_same_v<Real, float>;
    using Number = std::conditional_t<is_single, cuComplex, cuDoubleComplex>;
    using Gemm = std::conditional_t<is_single, decltype(cublasCgemm_v2), decltype(cublasZgemm_v2)>;
    const auto numbers = [](const Matrix<Real>& m) { return reinterpret_cast<Number*>(m.entries); };
    const Number one{1, 0};
    const Number beta{kept, 0};
    check(find<Gemm>(is_single ? "cublasCgemm_v2" : "cublasZgemm_v2")(
        handle_, form == Left::adjoint ? CUBLAS_OP_C : CUBLAS_OP_N, CUBLAS_OP_N, c.rows, c.columns,
        b.rows, &one, numbers(a), a.rows, numbers(b), b.rows, &beta, numbers(c), c.rows));
  }

 private:
  template <class Function>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  static void check(cublasStatus_t status) {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    throw Error("cuBLAS failed with status " + std::to_string(static_cast<int>(status)));
  }

  void* library_ = nullptr;
  cublasHandle_t handle_ = nullptr;
};

#else

struct VendorLibrary {
  explicit operator bool() const { return false; }
  template <class... Arguments>
  void multiply(const Arguments&...) const {}
};

#endif

const VendorLibrary& vendor_library() {
  static const VendorLibrary library;
  return library;
}

}  // namespace

template <class Real>
void multiply(Left form, const Matrix<Real>& a, const Matrix<Real>& b, Real kept,
              const Matrix<Real>& c) {
  if (is_tuned()) {
    vendor_library().multiply(form, a, b, kept, c);
  } else {
    multiply_plainly(form, a, b, kept, c);
  }
}

bool is_tuned() {
  return static_cast<bool>(vendor_library());
}

#endif

template void multiply(Left, const Matrix<float>&, const Matrix<float>&, float,
                       const Matrix<float>&);
template void multiply(Left, const Matrix<double>&, const Matrix<double>&, double,
                       const Matrix<double>&);

}  // namespace modqcd::blas
