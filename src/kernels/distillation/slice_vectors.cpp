#include "kernels/distillation/slice_vectors.hpp"

#include <algorithm>

#include "fields/columns.hpp"
#include "fields/noise/counted_random.hpp"
#include "fields/noise/philox.hpp"
#include "fields/parallel.hpp"

namespace modqcd {
namespace {

using Number = std::complex<double>;

/// SliceVectors as a kernel sees them.
struct VectorsView {
  explicit VectorsView(const SliceVectors& vectors)
      : numbers(reinterpret_cast<ComplexDouble*>(vectors.matrix(0).entries)),
        extents(vectors.lattice().local_box().extents),
        rows(vectors.matrix(0).rows),
        columns(SliceVectors::bunch_size * vectors.bunches()) {}

  KOKKOS_FORCEINLINE_FUNCTION ComplexDouble& operator()(const Coordinate& x, int vector,
                                                        int colour) const {
    const SiteIndex site = x[0] + extents[0] * (x[1] + extents[1] * x[2]);
    return numbers[(x[time_direction] * columns + vector) * rows + colours * site + colour];
  }

  ComplexDouble* numbers;
  Coordinate extents;
  SiteIndex rows;
  SiteIndex columns;
};

/// This rank's share of some SliceMatrices, in the back end's memory.
class OwnMatrices {
 public:
  OwnMatrices(const SliceMatrices& all, const Box& box)
      : first_(all.index(box.origin[time_direction])),
        size_(all.index(1)),
        rows_(all.rows),
        columns_(all.columns),
        numbers_(DeviceBuffer::copy_of(
            "matrices of slices",
            std::span(all.entries).subspan(first_, size_ * box.extents[time_direction]))) {}

  blas::Matrix<double> operator[](int local_slice) const {
    return {numbers_.data<Number>() + local_slice * size_, rows_, columns_};
  }
  void copy_to(SliceMatrices& all) const { numbers_.copy_to_host(&all.entries[first_]); }

 private:
  std::size_t first_;
  std::size_t size_;
  int rows_;
  int columns_;
  DeviceBuffer numbers_;
};

}  // namespace

void SliceMatrices::sum_over(const comm::Communicator& ranks) {
  ranks.sum({reinterpret_cast<double*>(entries.data()), 2 * entries.size()});
}

SliceVectors::SliceVectors(const Lattice& lattice, int count)
    : lattice_(lattice),
      count_(count),
      numbers_("vectors on slices",
               sizeof(Number) * lattice.local_box().sites() * components_for(count)) {
  numbers_.set_zero();
}

blas::Matrix<double> SliceVectors::matrix(int local_slice) const {
  const Coordinate extents = lattice_.local_box().extents;
  const SiteIndex sites = volume({extents[0], extents[1], extents[2], 1});
  return {numbers_.data<Number>() + local_slice * sites * components_for(count_),
          static_cast<int>(colours * sites), count_};
}

void SliceVectors::load(int bunch, const FermionField& out) const {
  const VectorsView v(*this);
  const FieldView psi = view(out);
  for_each_site(
      "load_vectors", psi, KOKKOS_LAMBDA(const Coordinate& x) {
        for (int i = 0; i < spin_colours; ++i) {
          psi(psi.site(x), i) = v(x, spins * bunch + i / colours, i % colours);
        }
      });
}

void SliceVectors::store(int bunch, const FermionField& in) const {
  const VectorsView v(*this);
  const FieldView psi = view(in);
  for_each_site(
      "store_vectors", psi, KOKKOS_LAMBDA(const Coordinate& x) {
        for (int i = 0; i < spin_colours; ++i) {
          v(x, spins * bunch + i / colours, i % colours) = psi(psi.site(x), i);
        }
      });
}

void SliceVectors::set_source(const FermionField& source, int vector, int spin, int slice) const {
  const VectorsView v(*this);
  const FieldView eta = view(source);
  for_each_site(
      "vector_source", eta, KOKKOS_LAMBDA(const Coordinate& x) {
        const bool is_on_slice = eta.box.origin[time_direction] + x[time_direction] == slice;
        for (int i = 0; i < spin_colours; ++i) {
          eta(eta.site(x), i) =
              is_on_slice && i / colours == spin ? v(x, vector, i % colours) : ComplexDouble{};
        }
      });
}

// The phases of stored perambulators and elementals depend on these numbers.
void SliceVectors::fill_with_noise() const {
  const VectorsView v(*this);
  const Philox random{CountedRandom(0, "vectors on slices").key()};
  const Box box = lattice_.local_box();
  const Coordinate whole = lattice_.extents();
  const auto count = static_cast<std::uint64_t>(count_);
  Kokkos::parallel_for(
      "noise_vectors", SiteRange(0, box.sites()), KOKKOS_LAMBDA(SiteIndex number) {
        const Coordinate x = canonical_coordinate(number, box.extents);
        Coordinate global = x;
        for (int mu = 0; mu < dimensions; ++mu) global[mu] += box.origin[mu];
        const auto site = static_cast<std::uint64_t>(canonical_index(global, whole));
        for (std::uint64_t i = 0; i < colours * count; ++i) {
          v(x, static_cast<int>(i / colours), static_cast<int>(i % colours)) =
              random.gaussians({site, i, 0, 0})[0];
        }
      });
}

SliceMatrices overlaps(const SliceVectors& a, const SliceVectors& b) {
  const Lattice& lattice = a.lattice();
  SliceMatrices result(lattice.extents()[time_direction], a.count(), b.count());
  if (const Box box = lattice.local_box(); box.sites() > 0) {
    const OwnMatrices own(result, box);
    for (int t = 0; t < box.extents[time_direction]; ++t) {
      blas::multiply(blas::Left::adjoint, a.matrix(t), b.matrix(t), 0.0, own[t]);
    }
    own.copy_to(result);
  }
  result.sum_over(lattice.communicator);
  return result;
}

SliceMatrices overlaps(const SliceVectors& a, const FermionField& b) {
  const SliceVectors by_spin(a.lattice(), spins);
  by_spin.store(0, b);
  return overlaps(a, by_spin);
}

void combine(const SliceVectors& in, const SliceMatrices& weights, double kept,
             const SliceVectors& out) {
  const Box box = in.lattice().local_box();
  if (box.sites() == 0) return;
  const OwnMatrices own(weights, box);
  for (int t = 0; t < box.extents[time_direction]; ++t) {
    blas::multiply(blas::Left::plain, in.matrix(t), own[t], kept, out.matrix(t));
  }
  Kokkos::fence();  // before the weights are freed
}

SliceMatrices elementals(const SliceVectors& vectors, const Momentum& momentum) {
  const Lattice& lattice = vectors.lattice();
  const int slices = lattice.extents()[time_direction];
  PlaneWave wave{.lattice = lattice.extents()};
  for (int i = 0; i < time_direction; ++i) wave.n[i] = -momentum[i];
  const Profile phases(lattice, wave);
  const FermionField field(lattice);

  SliceMatrices result(slices, vectors.count(), vectors.count());
  for (int bunch = 0; bunch < vectors.bunches(); ++bunch) {
    vectors.load(bunch, field);
    multiply(field, phases);
    const SliceMatrices part = overlaps(vectors, field);
    const int first = spins * bunch;
    const int columns = std::min(+spins, vectors.count() - first);
    for (int t = 0; t < slices; ++t) {
      std::copy_n(&part.entries[part.index(t)], columns * part.rows,
                  &result.entries[result.index(t, 0, first)]);
    }
  }
  return result;
}

}  // namespace modqcd
