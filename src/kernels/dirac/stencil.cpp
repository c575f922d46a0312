#include "kernels/dirac/stencil.hpp"

#include <algorithm>

#include "fields/back_end/runtime.hpp"
#include "kernels/dirac/conversions.hpp"

namespace modqcd::dirac {

Stencil::Stencil(std::shared_ptr<const Checkerboard> board, const GaugeField& links,
                 const QuarkAction& action, SolverPrecision precision, int bundles)
    : board_(std::move(board)),
      precision_(precision),
      shape_{board_->sites(), action.ls(), bundles},
      columns_(bundles * lane_layout(precision).columns),
      links_(*board_, links, action, precision),
      partial_norms_("partial norms", sizeof(double) * shape_.sites * columns_) {
  if (board_->halo_sites() == 0) return;
  const std::size_t spinor_bytes =
      with_kernels(precision, [](auto kernels) { return kernels.halo_spinor_bytes(); });
  faces_.emplace(*board_, spinor_bytes * bundles * lane_layout(precision).slices(shape_.ls));
}

int Stencil::launch_hop(Parity parity, const FiveDimField& in, const FiveDimField& out,
                        const Finish& finish, double* partial_norms) {
  return with_kernels(precision_, [&](auto kernels) {
    int rows = 0;
    const auto sweep = [&](int begin, int end, const void* halo) {
      double* const norms =
          partial_norms == nullptr ? nullptr : partial_norms + std::size_t{1} * rows * columns_;
      rows += kernels.hop({*board_, links_, parity, in, out, finish, halo},
                          {begin, end, norms, parity == Parity::even});
    };
    const SiteIndex interior = board_->interior_sites();
    const auto sweep_interior = [&](int piece, int pieces) {
      sweep(static_cast<int>(interior * piece / pieces),
            static_cast<int>(interior * (piece + 1) / pieces), nullptr);
    };

    if (faces_) {
      kernels.pack_halo(*board_, parity, in, faces_->outgoing());
      faces_->exchange_during(sweep_interior);
      sweep(board_->interior_sites(), shape_.sites, faces_->incoming());
    } else {
      sweep_interior(0, 1);
    }
    return rows;
  });
}

PerColumn Stencil::hop_with_norm(Parity parity, const FiveDimField& in, const FiveDimField& out,
                                 const Finish& finish) {
  auto* const partial_norms = partial_norms_.data<double>();
  PerColumn norms =
      sum_rows(partial_norms, launch_hop(parity, in, out, finish, partial_norms), columns_);
  board_->lattice().communicator.sum(std::span(norms).first(columns_));
  return norms;
}

void Stencil::local(const FiveDimField& in, const FiveDimField& out, const Finish& finish) const {
  with_kernels(precision_, [&](auto kernels) {
    kernels.local(in, out, finish, {0, shape_.sites});
  });
}

std::shared_ptr<const Checkerboard> make_checkerboard(const Lattice& lattice, int ls, int bundles,
                                                      SolverPrecision precision) {
  // Half precision shares its order with the reliable updates, so it plans as single does.
  const FiveDimShape sample{64, ls, bundles};
  const auto site_bytes = static_cast<int>(
      FiveDimField::bytes_needed(sample, std::max(precision, SolverPrecision::single)) /
      sample.sites);
  const auto sites_in = [&](int kibibytes) { return kibibytes * 1024 / site_bytes; };

  // A column counts both parities, and three of its slices should fit the cache that a GPU shares
  // or a CPU core has behind its own. The times depend little on these numbers.
  const Coordinate gpu_block =
      precision == SolverPrecision::full ? Coordinate{4, 4, 4, 2} : Coordinate{8, 4, 4, 1};
  const Tiling tiling = back_end().is_gpu ? Tiling{2 * sites_in(3072), gpu_block, 0}
                                          : Tiling{2 * sites_in(600), {4, 4, 4, 2}, sites_in(256)};
  return std::make_shared<Checkerboard>(lattice, tiling);
}

int bundles_for(int columns) {
  const int width = lane_layout(SolverPrecision::full).columns;
  return (columns + width - 1) / width;
}

}  // namespace modqcd::dirac
