#include "kernels/coarse/coarse_vectors.hpp"

#include "fields/parallel.hpp"

namespace modqcd {
namespace {

Complex<float>* numbers_of(const CoarseVectors& vectors) {
  return vectors.memory().data<Complex<float>>();
}

/// out = kept × out + factor × in, on `count` sites. A null list stands for 0, 1, 2 and so on.
struct MoveSites {
  /// Numbers for each work item, so that they share the divisions that find them.
  static constexpr int run = runs_on_gpu ? 4 : 1 << 20;

  const Complex<float>* in;
  const int* from;
  int in_sites;
  Complex<float>* out;
  const int* to;
  int out_sites;
  int count;
  int components;
  float factor;
  float kept;
  int strands = (components + run - 1) / run;

  KOKKOS_FUNCTION void operator()(unsigned item) const {
    const auto site = static_cast<int>(item / strands % count);
    const SiteIndex column = item / strands / count;
    const auto* const x = in + (column * in_sites + (from ? from[site] : site)) * components;
    auto* const y = out + (column * out_sites + (to ? to[site] : site)) * components;
    for (auto i = static_cast<int>(item % strands); i < components; i += strands) {
      y[i] = kept == 0 ? factor * x[i] : kept * y[i] + factor * x[i];
    }
  }
};

void move_sites(const CoarseVectors& in, const int* from, const CoarseVectors& out, const int* to,
                int count, double factor, double kept) {
  const MoveSites kernel{numbers_of(in),
                         from,
                         in.sites(),
                         numbers_of(out),
                         to,
                         out.sites(),
                         count,
                         in.components(),
                         static_cast<float>(factor),
                         static_cast<float>(kept)};
  Kokkos::parallel_for("move_coarse_sites",
                       SiteRange(0, SiteIndex{in.columns()} * kernel.count * kernel.strands),
                       kernel);
}

}  // namespace

CoarseVectors::CoarseVectors(int sites, int components, int columns)
    : sites_(sites),
      components_(components),
      columns_(columns),
      memory_("coarse vectors", sizeof(Number) * sites * components * columns) {
  memory_.set_zero();
}

CoarseVectors CoarseVectors::columns(int first, int count) const {
  const std::size_t bytes = sizeof(Number) * sites_ * components_;
  CoarseVectors part = *this;
  part.columns_ = count;
  part.memory_ = memory_.part(first * bytes, count * bytes);
  return part;
}

CoarseVectors CoarseVectors::with_sites(int sites) const {
  CoarseVectors same = *this;
  same.sites_ = sites;
  same.components_ = static_cast<int>(SiteIndex{sites_} * components_ / sites);
  return same;
}

std::vector<CoarseVectors::Number> CoarseVectors::to_host() const {
  std::vector<Number> numbers(memory_.bytes() / sizeof(Number));
  memory_.copy_to_host(numbers.data());
  return numbers;
}

void CoarseVectors::copy_from_host(std::span<const Number> numbers) const {
  if (numbers.size_bytes() != memory_.bytes()) {
    throw Error("these numbers do not fit the coarse vectors that they should fill");
  }
  memory_.copy_from_host(numbers.data());
}

void add(double factor, const CoarseVectors& in, const CoarseVectors& out, double kept) {
  move_sites(in, nullptr, out, nullptr, in.sites(), factor, kept);
}

void gather(const CoarseVectors& in, const SiteList& sites, const CoarseVectors& out) {
  move_sites(in, sites.data(), out, nullptr, sites.size(), 1, 0);
}

void scatter_add(const CoarseVectors& in, const SiteList& sites, const CoarseVectors& out) {
  move_sites(in, nullptr, out, sites.data(), sites.size(), 1, 1);
}

void set_diagonals(const CoarseVectors& values, const CoarseVectors& out) {
  const Complex<float>* const x = numbers_of(values);
  Complex<float>* const y = numbers_of(out);
  const SiteIndex size = out.components();
  const SiteIndex rows = out.sites() * size;
  Kokkos::parallel_for(
      "set_diagonals", SiteRange(0, rows),
      KOKKOS_LAMBDA(SiteIndex row) { y[row % size * rows + row] = x[row / size]; });
}

void add_to_matrices(const CoarseVectors& in, const CoarseVectors& weights,
                     const CoarseVectors& matrices) {
  const Complex<float>* const x = numbers_of(in);
  const Complex<float>* const w = numbers_of(weights);
  Complex<float>* const a = numbers_of(matrices);
  const SiteIndex size = in.components();
  const SiteIndex sites = in.sites();
  const SiteIndex columns = in.columns();
  const SiteIndex count = weights.components();
  Kokkos::parallel_for(
      "add_to_matrices", SiteRange(0, sites * columns * size), KOKKOS_LAMBDA(SiteIndex item) {
        const SiteIndex i = item % size;
        const SiteIndex column = item / size % columns;
        const SiteIndex site = item / size / columns;
        const Complex<float> value = x[(column * sites + site) * size + i];
        for (SiteIndex n = site * count; n < (site + 1) * count; ++n) {
          a[(n * size + column) * size + i] += w[n] * value;
        }
      });
}

}  // namespace modqcd
