#pragma once

#include <complex>
#include <span>
#include <vector>

#include "fields/back_end/blas.hpp"
#include "fields/five_dim/device_buffer.hpp"

namespace modqcd {

/// Vectors on a rank's coarse sites: complex numbers [column][site][component], in single precision
/// and in the memory of the back end. This is a handle: copies and parts share the numbers.
///
/// Where a coarse site lies on several ranks, each has either its *total*, or a *share* of it that
/// adds up to the total with the others. No call here is collective.
class CoarseVectors {
 public:
  using Number = std::complex<float>;

  /// All zeros.
  CoarseVectors(int sites, int components, int columns);

  [[nodiscard]] int sites() const { return sites_; }
  [[nodiscard]] int components() const { return components_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] CoarseVectors columns(int first, int count) const;
  /// The same numbers, cut into another number of sites.
  [[nodiscard]] CoarseVectors with_sites(int sites) const;

  [[nodiscard]] const DeviceBuffer& memory() const { return memory_; }
  [[nodiscard]] blas::Matrix<float> matrix() const {
    return {entries(), sites_ * components_, columns_};
  }
  [[nodiscard]] Number* entries() const { return memory_.data<Number>(); }

  [[nodiscard]] std::vector<Number> to_host() const;
  void copy_from_host(std::span<const Number> numbers) const;

 private:
  int sites_;
  int components_;
  int columns_;
  DeviceBuffer memory_;
};

/// Numbers of coarse sites, in the memory of the back end.
class SiteList {
 public:
  SiteList() = default;
  explicit SiteList(const std::vector<int>& sites)
      : numbers_(DeviceBuffer::copy_of<int>("a list of coarse sites", sites)) {}

  [[nodiscard]] int size() const { return static_cast<int>(numbers_.bytes() / sizeof(int)); }
  [[nodiscard]] const int* data() const { return numbers_.data<int>(); }

 private:
  DeviceBuffer numbers_;
};

/// out = kept × out + factor × in. With `kept` = 0, `out` may hold anything.
void add(double factor, const CoarseVectors& in, const CoarseVectors& out, double kept = 1);

/// Site i of `out` becomes site sites[i] of `in`.
void gather(const CoarseVectors& in, const SiteList& sites, const CoarseVectors& out);
/// Adds site i of `in` to site sites[i] of `out`. No site may be listed twice.
void scatter_add(const CoarseVectors& in, const SiteList& sites, const CoarseVectors& out);

/// For these two, vectors with as many columns as components are a square matrix on each site.
///
/// Sets its diagonal to the one number that `values` has there.
void set_diagonals(const CoarseVectors& values, const CoarseVectors& out);
/// Adds that of `in`, times component n of `weights`, to the matrix [site][n] of `matrices`.
void add_to_matrices(const CoarseVectors& in, const CoarseVectors& weights,
                     const CoarseVectors& matrices);

}  // namespace modqcd
