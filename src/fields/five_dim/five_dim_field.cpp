#include "fields/five_dim/five_dim_field.hpp"

#include <Kokkos_Core.hpp>
#include <limits>

#include "base/errors.hpp"
#include "fields/five_dim/five_dim_view.hpp"

namespace modqcd {
namespace {

struct Sizes {
  std::size_t spinors;
  std::size_t word_bytes;
  std::size_t scale_bytes;
};

Sizes sizes(const FiveDimShape& shape, SolverPrecision precision) {
  return with_format(precision, [&]<class F>(F) {
    const std::size_t used =
        std::size_t{1} * shape.bundles * shape.sites * F::layout.slices(shape.ls);
    const std::size_t spinors = (used + interleaved - 1) / interleaved * interleaved;
    return Sizes{spinors, spinors * F::words_for(spin_colours) * sizeof(typename F::Words),
                 F::is_fixed_point ? spinors * sizeof(typename F::Vector) : 0};
  });
}

std::size_t cache_share() {
  constexpr std::size_t per_thread = std::size_t{2} << 20;
  return per_thread * Kokkos::DefaultHostExecutionSpace().concurrency();
}

}  // namespace

LaneLayout lane_layout(SolverPrecision precision) {
  return with_format(precision, []<class F>(F) { return F::layout; });
}

FiveDimField::FiveDimField(const FiveDimShape& shape, SolverPrecision precision)
    : shape_(shape), precision_(precision) {
  const Sizes size = sizes(shape, precision);
  if (size.spinors > std::numeric_limits<SpinorIndex>::max()) {
    throw InputError("the local 5D lattice is too large; use more ranks or a smaller solver.batch");
  }
  words_ = DeviceBuffer("a 5D fermion", size.word_bytes);
  scales_ = DeviceBuffer("the scales of a 5D fermion", size.scale_bytes);
  outgrows_cache_ = size.word_bytes > cache_share();
  set_zero();
}

std::size_t FiveDimField::bytes_needed(const FiveDimShape& shape, SolverPrecision precision) {
  const Sizes size = sizes(shape, precision);
  return size.word_bytes + size.scale_bytes;
}

void FiveDimField::set_zero() const {
  words_.set_zero();
  scales_.set_zero();
}

}  // namespace modqcd
