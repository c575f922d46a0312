#include "fields/five_dim/plain_vector.hpp"

#include <algorithm>

#include "fields/back_end/gpu_vendor.hpp"
#include "fields/parallel.hpp"

namespace modqcd {
namespace {

using ComplexFloat = Complex<float>;

/// Vectors of the second set that share each load of one of the first.
constexpr int tile = 4;

/// Work items that take adjacent numbers: a warp on a GPU.
constexpr int abreast = runs_on_gpu ? 32 : 1;

constexpr SiteIndex pieces(SiteIndex count, SiteIndex each) {
  return (count + each - 1) / each;
}

/// Kokkos would take a view of bare pointers for one with two axes.
struct Address {
  float* first;
};

/// Where each vector of a set starts, as kernels see it.
struct VectorTable {
  DeviceArray<Address> starts;
  int count;

  explicit VectorTable(const std::vector<Address>& addresses)
      : starts(to_device("a table of vectors", addresses)),
        count(static_cast<int>(addresses.size())) {}

  /// The last vector stands in for those that a tile lacks.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION float* at(int vector, SiteIndex row) const {
    return starts(vector < count ? vector : count - 1).first + 2 * row;
  }
};

VectorTable table_of(Vectors vectors) {
  std::vector<Address> addresses;
  for (const PlainVector& vector : vectors) addresses.push_back({vector.numbers().data<float>()});
  return VectorTable(addresses);
}

/// Adds the products on one slab of rows to partial sums [right][left][strand]. A slab is short
/// enough that the right vectors stay in the cache while the left ones pass.
struct SlabProducts {
  static constexpr int width = runs_on_gpu ? 1 : 2;  ///< numbers in one step of a strand
  static constexpr int steps = runs_on_gpu ? 256 : 512;

  VectorTable left;
  VectorTable right;
  DeviceArray<ComplexDouble> sums;
  int strands;
  int tiles;
  SiteIndex rows;
  SiteIndex first_row = 0;

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    const auto piece = static_cast<int>(item / abreast);
    const int first = piece % tiles * tile;
    const int i = piece / tiles % left.count;
    const int strand = piece / tiles / left.count * abreast + static_cast<int>(item % abreast);
    const SiteIndex start = first_row + SiteIndex{strand} * (runs_on_gpu ? 1 : width * steps);
    const SiteIndex stride = runs_on_gpu ? strands : width;
    const SiteIndex end = start + steps * stride < rows ? start + steps * stride : rows;

    const float* const a = left.at(i, 0);
    const float* b[tile];
    for (int j = 0; j < tile; ++j) b[j] = right.at(first + j, 0);
    double straight[tile][2 * width]{};
    double crossed[tile][2 * width]{};
    for (SiteIndex row = start; row < end; row += stride) {
      MODQCD_UNROLL
      for (int j = 0; j < tile; ++j) {
        for (int k = 0; k < 2 * width; ++k) {
          straight[j][k] += double{a[2 * row + k]} * b[j][2 * row + k];
          crossed[j][k] += double{a[2 * row + (k ^ 1)]} * b[j][2 * row + k];
        }
      }
    }
    MODQCD_UNROLL
    for (int j = 0; j < tile; ++j) {
      ComplexDouble& sum = sums((SiteIndex{first + j} * left.count + i) * strands + strand);
      for (int k = 0; k < 2 * width; k += 2) {
        sum += {straight[j][k] + straight[j][k + 1], crossed[j][k + 1] - crossed[j][k]};
      }
    }
  }
};

DeviceArray<ComplexDouble> add_strands(const DeviceArray<ComplexDouble>& sums, SiteIndex entries,
                                       int strands) {
  const auto totals = allocate<DeviceArray<ComplexDouble>>("inner products", entries);
  Kokkos::parallel_for(
      "add_strands", SiteRange(0, entries), KOKKOS_LAMBDA(SiteIndex entry) {
        ComplexDouble total{};
        for (int strand = 0; strand < strands; ++strand) total += sums(entry * strands + strand);
        totals(entry) = total;
      });
  return totals;
}

/// out_j += Σ_i in_i c(i, j), where row 0 of `out` stands for `first_row` of `in`.
struct Combinations {
  static constexpr int width = runs_on_gpu ? 1 : PlainVector::granule;

  VectorTable in;
  VectorTable out;
  DeviceArray<ComplexFloat> c;  ///< padded to whole tiles
  int tiles;
  SiteIndex first_row = 0;

  Combinations(const VectorTable& from, std::span<const std::complex<double>> matrix,
               const VectorTable& to)
      : in(from), out(to), tiles(static_cast<int>(pieces(to.count, tile))) {
    std::vector<ComplexFloat> padded(std::size_t{tile} * tiles * in.count);
    std::transform(matrix.begin(), matrix.end(), padded.begin(), [](std::complex<double> z) {
      return ComplexFloat{static_cast<float>(z.real()), static_cast<float>(z.imag())};
    });
    c = to_device("coefficients", padded);
  }

  void launch(SiteIndex rows) const {
    Kokkos::parallel_for("add_combinations", SiteRange(0, rows / width * tiles), *this);
  }

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    const int first = static_cast<int>(item / abreast % tiles) * tile;
    const SiteIndex row = (item / abreast / tiles * abreast + item % abreast) * width;
    // The real and the imaginary part of c each scale all of `in`, which needs no shuffles.
    float by_real[tile][2 * width]{};
    float by_imaginary[tile][2 * width]{};
    for (int i = 0; i < in.count; ++i) {
      const float* const x = in.at(i, first_row + row);
      MODQCD_UNROLL
      for (int j = 0; j < tile; ++j) {
        const ComplexFloat factor = c(SiteIndex{first + j} * in.count + i);
        for (int k = 0; k < 2 * width; ++k) {
          by_real[j][k] += factor.re * x[k];
          by_imaginary[j][k] += factor.im * x[k];
        }
      }
    }
    MODQCD_UNROLL
    for (int j = 0; j < tile; ++j) {
      if (first + j >= out.count) continue;
      float* const y = out.at(first + j, row);
      for (int k = 0; k < 2 * width; k += 2) {
        y[k] += by_real[j][k] - by_imaginary[j][k + 1];
        y[k + 1] += by_real[j][k + 1] + by_imaginary[j][k];
      }
    }
  }
};

void copy_rows(const VectorTable& from, const VectorTable& to, SiteIndex first_row,
               SiteIndex rows) {
  constexpr int width = runs_on_gpu ? 1 : 2 * PlainVector::granule;
  const SiteIndex runs = 2 * rows / width;
  Kokkos::parallel_for(
      "copy_rows", SiteRange(0, runs * from.count), KOKKOS_LAMBDA(SiteIndex item) {
        const auto j = static_cast<int>(item / runs);
        const float* const x = from.at(j, 0) + item % runs * width;
        float* const y = to.at(j, first_row) + item % runs * width;
        for (int k = 0; k < width; ++k) y[k] = x[k];
      });
}

}  // namespace

PlainVector::PlainVector(std::size_t size) : numbers_("a 5D vector", size * sizeof(Number)) {
  numbers_.set_zero();
}

std::vector<PlainVector> make_vectors(int count, std::size_t size) {
  std::vector<PlainVector> vectors;
  vectors.reserve(count);
  for (int i = 0; i < count; ++i) vectors.emplace_back(size);
  return vectors;
}

Coefficients inner_products(const comm::Communicator& ranks, Vectors left, Vectors right) {
  if (left.empty() || right.empty()) return {};
  const auto tiles = static_cast<int>(pieces(std::ssize(right), tile));
  const SiteIndex tasks = std::ssize(left) * tiles;
  constexpr SiteIndex warps_to_fill_a_gpu = 8192;
  const auto strands = static_cast<int>(
      runs_on_gpu ? abreast * std::clamp<SiteIndex>(warps_to_fill_a_gpu / tasks, 1, 128)
                  : ExecutionSpace().concurrency());
  const auto sums = allocate<DeviceArray<ComplexDouble>>("partial sums", tasks * tile * strands);
  fill_with_zeros(sums.data(), sums.size());

  const auto rows = static_cast<SiteIndex>(left.front().size());
  SlabProducts slab{table_of(left), table_of(right), sums, strands, tiles, rows};
  for (; slab.first_row < rows;
       slab.first_row += SiteIndex{strands} * SlabProducts::width * SlabProducts::steps) {
    Kokkos::parallel_for("inner_products", SiteRange(0, tasks * strands), slab);
  }

  Coefficients products;
  for (const ComplexDouble z :
       to_host(add_strands(sums, std::ssize(left) * std::ssize(right), strands))) {
    products.emplace_back(z.re, z.im);
  }
  ranks.sum({reinterpret_cast<double*>(products.data()), 2 * products.size()});
  return products;
}

void add_combinations(Vectors in, std::span<const std::complex<double>> c, Vectors out) {
  if (in.empty() || out.empty()) return;
  Combinations(table_of(in), c, table_of(out)).launch(static_cast<SiteIndex>(in.front().size()));
  Kokkos::fence();  // before the tables go
}

void recombine(Vectors v, std::span<const std::complex<double>> c) {
  const SiteIndex columns = std::ssize(c) / std::ssize(v);
  const auto rows = static_cast<SiteIndex>(v.front().size());
  const SiteIndex slab_rows = pieces(rows / PlainVector::granule, columns) * PlainVector::granule;
  const PlainVector slab(slab_rows * columns);
  std::vector<Address> slab_columns(columns);
  for (SiteIndex j = 0; j < columns; ++j) {
    slab_columns[j].first = slab.numbers().data<float>() + 2 * j * slab_rows;
  }

  Combinations combinations(table_of(v), c, VectorTable(slab_columns));
  for (SiteIndex& first = combinations.first_row; first < rows; first += slab_rows) {
    const SiteIndex count = std::min(slab_rows, rows - first);
    slab.numbers().set_zero();
    combinations.launch(count);
    copy_rows(combinations.out, combinations.in, first, count);
  }
  Kokkos::fence();
}

}  // namespace modqcd
