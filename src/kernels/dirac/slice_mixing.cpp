#include "kernels/dirac/slice_mixing.hpp"

#include "fields/five_dim/fermion_view.hpp"
#include "fields/parallel.hpp"

namespace modqcd::dirac {
namespace {

/// One lane of a block in double precision.
using Scalar = Format<SolverPrecision::full, 1>;

/// For one column. The two spaces may order their sites differently.
struct MixSlices {
  struct Side {
    explicit Side(const FermionBlock& block)
        : view(block),
          indexer(block.space()),
          seats(block.space().board().seats_in_order(block.parity())),
          ls(block.space().ls()) {}

    FermionView<Scalar> view;
    FermionIndexer<Scalar> indexer;
    const std::int32_t* seats;
    int ls;
  };

  Side in;
  Side out;
  FieldView last_slice;
  const Coordinate* positions;  ///< by the seats of `out`
  const ComplexDouble* weights;

  KOKKOS_FUNCTION void operator()(SiteIndex item) const {
    const SiteIndex site = item / out.ls;
    const auto s = static_cast<int>(item % out.ls);
    const ComplexDouble* weight = weights + 2 * s * (in.ls + 1);
    const auto to = out.indexer.find(0, out.seats[site], s);
    auto sum = out.view.load(to.index, to.lane);
    for (int j = 0; j < in.ls; ++j, weight += 2) {
      const auto from = in.indexer.find(0, in.seats[site], j);
      const auto term = in.view.load(from.index, from.lane);
      simd::unrolled<spin_colours>(
          [&](auto k) MODQCD_INLINE { sum[k] += weight[2 * k / spin_colours] * term[k]; });
    }
    const SiteIndex x = last_slice.site(positions[out.seats[site]]);
    simd::unrolled<spin_colours>(
        [&](auto k) MODQCD_INLINE { sum[k] += weight[2 * k / spin_colours] * last_slice(x, k); });
    out.view.store(to.index, sum, to.lane);
  }
};

}  // namespace

void SliceMixing::add_product(const FermionBlock& in, std::span<const FermionField> last_slices,
                              const FermionBlock& out) const {
  const Checkerboard& board = out.space().board();
  for (int column = 0; column < out.columns(); ++column) {
    Kokkos::parallel_for("mix_slices", SiteRange(0, SiteIndex{board.seats()} * out.space().ls()),
                         MixSlices{MixSlices::Side(in.on(out.parity()).column(column)),
                                   MixSlices::Side(out.column(column)), view(last_slices[column]),
                                   board.positions(out.parity()), weights_.data<ComplexDouble>()});
  }
}

}  // namespace modqcd::dirac
