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

// A threaded BLAS would not split products this small, and runs alone inside a parallel loop.
void multiply_each(int count, const Matrix<float>& a, const Matrix<float>& b,
                   const Matrix<float>& c) {
  const std::complex<float> one = 1;
  const std::complex<float> zero = 0;
  const int terms = a.columns / count;
  Kokkos::parallel_for("multiply_each", SiteRange(0, count), [&](SiteIndex k) {
    cgemm_("N", "N", &a.rows, &c.columns, &terms, &one, a.entries + k * a.rows * terms, &a.rows,
           b.entries + k * terms, &b.rows, &zero, c.entries + k * a.rows, &c.rows, 1, 1);
  });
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

void multiply_each_plainly(int count, const Matrix<float>& a, const Matrix<float>& b,
                           const Matrix<float>& c) {
  const auto* const left = reinterpret_cast<const Complex<float>*>(a.entries);
  const auto* const right = reinterpret_cast<const Complex<float>*>(b.entries);
  auto* const out = reinterpret_cast<Complex<float>*>(c.entries);
  const SiteIndex rows = a.rows;
  const SiteIndex columns = c.columns;
  const SiteIndex terms = a.columns / count;
  Kokkos::parallel_for(
      "matrix_products", SiteRange(0, count * rows * columns), KOKKOS_LAMBDA(SiteIndex entry) {
        const SiteIndex i = entry % rows;
        const SiteIndex k = entry / rows / columns;
        const SiteIndex band = entry / rows % columns * count + k;
        Complex<float> sum{};
        for (SiteIndex n = 0; n < terms; ++n) {
          sum += left[(k * terms + n) * rows + i] * right[band * terms + n];
        }
        out[band * rows + i] = sum;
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

  void multiply_each(int count, const Matrix<float>& a, const Matrix<float>& b,
                     const Matrix<float>& c) const {
    const auto numbers = [](const Matrix<float>& m) {
      return reinterpret_cast<cuComplex*>(m.entries);
    };
    const cuComplex one{1, 0};
    const cuComplex zero{0, 0};
    const int terms = a.columns / count;
    const auto set_mode = find<decltype(cublasSetMathMode)>("cublasSetMathMode");
    check(set_mode(handle_, CUBLAS_TF32_TENSOR_OP_MATH));
    check(find<decltype(cublasCgemmStridedBatched)>("cublasCgemmStridedBatched")(
        handle_, CUBLAS_OP_N, CUBLAS_OP_N, a.rows, c.columns, terms, &one, numbers(a), a.rows,
        SiteIndex{a.rows} * terms, numbers(b), b.rows, terms, &zero, numbers(c), c.rows, a.rows,
        count));
    check(set_mode(handle_, CUBLAS_DEFAULT_MATH));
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
  template <class... Arguments>
  void multiply_each(const Arguments&...) const {}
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

void multiply_each(int count, const Matrix<float>& a, const Matrix<float>& b,
                   const Matrix<float>& c) {
  if (is_tuned()) {
    vendor_library().multiply_each(count, a, b, c);
  } else {
    multiply_each_plainly(count, a, b, c);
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
