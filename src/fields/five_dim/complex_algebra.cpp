#include "fields/five_dim/complex_algebra.hpp"

#include "fields/five_dim/fermion_view.hpp"
#include "fields/parallel.hpp"

namespace modqcd {
namespace {

template <class In, class Out>
class AddTerms {
  using Vector = typename Out::Vector;
  static constexpr int most_terms = 2;

 public:
  AddTerms(const FermionBlock& base, std::initializer_list<ComplexTerm> terms,
           const FermionBlock& out)
      : base_(base), out_(out), column_spinors_(FermionIndexer<Out>(out.space())(1, 0, 0)) {
    for (const ComplexTerm& term : terms) {
      in_[terms_] = FermionView<In>(term.block);
      for (int i = 0; i < max_batch; ++i) {
        factors_[terms_][i] = {static_cast<typename Out::Real>(term.factor[i].real()),
                               static_cast<typename Out::Real>(term.factor[i].imag())};
      }
      ++terms_;
    }
  }

  void launch(int columns) const {
    Kokkos::parallel_for("add_terms", SiteRange(0, SiteIndex{column_spinors_} * columns), *this);
  }

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    const auto index = static_cast<SpinorIndex>(item);
    auto sum = base_.load(index);
    for (int n = 0; n < terms_; ++n) {
      auto term = in_[n].fetch(index);
      const auto z = factors_[n][index / column_spinors_];
      const Complex<Vector> factor{z.re * In::scale(term), z.im * In::scale(term)};
      simd::unrolled<spin_colours>([&](auto k)
                                       MODQCD_INLINE { sum[k] += factor * In::unscaled(term, k); });
    }
    out_.store(index, sum);
  }

 private:
  FermionView<Out> base_;
  FermionView<Out> out_;
  SpinorIndex column_spinors_;
  int terms_ = 0;
  FermionView<In> in_[most_terms];
  Complex<typename Out::Real> factors_[most_terms][max_batch]{};
};

/// Re a† b, Im a† b and |b|².
constexpr int sums_per_column = 3;

template <class F>
struct Overlap {
  using value_type = double[];

  FermionView<F> a;
  FermionView<F> b;
  unsigned value_count = sums_per_column;

  KOKKOS_FUNCTION void operator()(SiteIndex index, value_type sums) const {
    auto x = a.load(static_cast<SpinorIndex>(index));
    auto y = b.load(static_cast<SpinorIndex>(index));
    Complex<typename F::Vector> product{};
    typename F::Vector squares{};
    simd::unrolled<spin_colours>([&](auto k) MODQCD_INLINE {
      product += conj(x[k]) * y[k];
      squares += norm(y[k]);
    });
    sums[0] += total(product.re);
    sums[1] += total(product.im);
    sums[2] += total(squares);
  }

  KOKKOS_FORCEINLINE_FUNCTION static double total(const typename F::Vector& v) {
    double sum = 0;
    for (int lane = 0; lane < F::lanes; ++lane) sum += simd::lane(v, lane);
    return sum;
  }
};

template <class F>
void sum_overlaps(const FermionBlock& a, const FermionBlock& b, std::span<double> sums) {
  const SiteIndex spinors = FermionIndexer<F>(a.space())(1, 0, 0);
  for (int i = 0; i < a.columns(); ++i) {
    const Kokkos::View<double*, Kokkos::HostSpace> own(&sums[std::size_t{sums_per_column} * i],
                                                       sums_per_column);
    Kokkos::parallel_reduce("overlaps", SiteRange(i * spinors, (i + 1) * spinors),
                            Overlap<F>{FermionView<F>(a), FermionView<F>(b)}, own);
  }
  Kokkos::fence();
}

}  // namespace

void add_terms(const FermionBlock& base, std::initializer_list<ComplexTerm> terms,
               const FermionBlock& out) {
  if (terms.begin()->block.precision() != out.precision()) {
    return AddTerms<HalfFormat, SingleFormat>(base, terms, out).launch(out.columns());
  }
  with_format(out.precision(),
              [&]<class F>(F) { AddTerms<F, F>(base, terms, out).launch(out.columns()); });
}

Overlaps overlaps(const FermionBlock& a, const FermionBlock& b) {
  std::vector<double> sums(std::size_t{sums_per_column} * a.columns());
  with_format(a.precision(), [&]<class F>(F) { sum_overlaps<F>(a, b, sums); });
  a.space().ranks().sum(sums);

  Overlaps found;
  for (int i = 0; i < a.columns(); ++i) {
    const double* const own = &sums[std::size_t{sums_per_column} * i];
    found.products[i] = {own[0], own[1]};
    found.squared_norms[i] = own[2];
  }
  return found;
}

}  // namespace modqcd
