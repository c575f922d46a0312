#include "kernels/dirac/plain_order.hpp"

#include "fields/five_dim/five_dim_view.hpp"
#include "fields/parallel.hpp"

namespace modqcd::dirac {
namespace {

template <SolverPrecision Precision>
struct ColumnTransfer {
  using Lane = Format<Precision, 1>;
  using Real = typename Lane::Real;

  const Coordinate* positions;
  Coordinate extents;
  int site_step;  ///< 2 if the vector has one parity
  int ls;
  int column;
  Complex<float>* plain;
  FiveDimView<Lane> field;
  FiveDimIndexer<Lane> indexer;
  bool into_field;

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    const auto site = static_cast<int>(item / ls);
    const auto s = static_cast<int>(item % ls);
    const auto at = indexer.find(column, site, s);
    Complex<float>* const numbers =
        plain + (canonical_index(positions[site], extents) / site_step * ls + s) * spin_colours;
    if (into_field) {
      Spinor<Real> v;
      for (int k = 0; k < spin_colours; ++k) v[k] = {numbers[k].re, numbers[k].im};
      field.store(at.index, v, at.lane);
    } else {
      Spinor<Real> v = field.load(at.index, at.lane);
      for (int k = 0; k < spin_colours; ++k) {
        numbers[k] = {static_cast<float>(v[k].re), static_cast<float>(v[k].im)};
      }
    }
  }
};

template <SolverPrecision Precision>
void transfer_in(const Checkerboard& board, Parity parity, Vectors vectors,
                 const FiveDimField& field, bool into_field) {
  using Lane = Format<Precision, 1>;
  const int ls = field.shape().ls;
  const SiteIndex spinors = SiteIndex{board.sites()} * ls;
  for (int column = 0; column < std::ssize(vectors); ++column) {
    const PlainVector& vector = vectors[column];
    const bool has_one_parity = static_cast<SiteIndex>(vector.size()) == spinors * spin_colours;
    Kokkos::parallel_for(
        "column_transfer", SiteRange(0, spinors),
        ColumnTransfer<Precision>{board.positions(parity), board.lattice().local_box().extents,
                                  has_one_parity ? 2 : 1, ls, column,
                                  vector.numbers().data<Complex<float>>(), FiveDimView<Lane>(field),
                                  FiveDimIndexer<Lane>(field.shape()), into_field});
  }
}

void transfer(const Checkerboard& board, Parity parity, Vectors vectors, const FiveDimField& field,
              bool into_field) {
  if (field.precision() == SolverPrecision::full) {
    transfer_in<SolverPrecision::full>(board, parity, vectors, field, into_field);
  } else {
    transfer_in<SolverPrecision::single>(board, parity, vectors, field, into_field);
  }
}

}  // namespace

void copy_to_columns(const Checkerboard& board, Parity parity, Vectors in,
                     const FiveDimField& out) {
  transfer(board, parity, in, out, true);
}

void copy_from_columns(const Checkerboard& board, Parity parity, const FiveDimField& in,
                       Vectors out) {
  transfer(board, parity, out, in, false);
}

}  // namespace modqcd::dirac
