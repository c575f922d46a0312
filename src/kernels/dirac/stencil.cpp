#include "kernels/dirac/stencil.hpp"

#include <utility>

#include "base/errors.hpp"

namespace modqcd::dirac {

Stencil::Stencil(FermionSpace space, GaugeField links, QuarkAction action)
    : space_(std::move(space)), gauge_field_(std::move(links)), action_(std::move(action)) {}

void Stencil::set_links(const GaugeField& links) {
  gauge_field_ = links;
  if (single_links_) single_links_->load(space_, links, action_);
  if (double_links_) double_links_->load(space_, links, action_);
}

const HopLinks& Stencil::links(SolverPrecision precision) {
  auto& links = precision == SolverPrecision::full ? double_links_ : single_links_;
  if (!links) links.emplace(space_, gauge_field_, action_, precision);
  return *links;
}

template <class Kernels>
int Stencil::launch_hop(const FermionBlock& in, const FermionBlock& out, const Finish& finish,
                        double* partial_norms) {
  const Checkerboard& board = space_.board();
  const HopLinks& hop_links = links(out.precision());
  int rows = 0;
  const auto sweep = [&](SiteIndex begin, SiteIndex end, const void* halo) {
    double* const norms =
        partial_norms == nullptr ? nullptr : partial_norms + std::size_t{1} * rows * out.columns();
    rows += Kernels::hop(
        {hop_links, in, out, finish, halo},
        {static_cast<int>(begin), static_cast<int>(end), norms, out.parity() == Parity::even});
  };
  const SiteIndex interior = board.interior_sites();
  if (board.halo_sites() == 0) {
    sweep(0, interior, nullptr);
    return rows;
  }

  const std::size_t site_bytes =
      Kernels::halo_spinor_bytes() * in.columns() * space_.slices(in.precision());
  FaceExchange& faces = faces_.try_emplace(site_bytes, board, site_bytes).first->second;
  Kernels::pack_halo(in, faces.outgoing());
  faces.exchange_during([&](int piece, int pieces) {
    sweep(interior * piece / pieces, interior * (piece + 1) / pieces, nullptr);
  });
  if (board.has_folded_faces()) Kernels::keep_local_lanes(in, faces.outgoing(), faces.incoming());
  sweep(interior, board.sites(), faces.incoming());
  return rows;
}

void Stencil::hop(const FermionBlock& in, const FermionBlock& out, const Finish& finish,
                  PerColumn* squared_norms, const std::function<void()>& meanwhile) {
  if (in.space() != space_.on(opposite(out.parity())) || out.space() != space_.on(out.parity()) ||
      in.columns() != out.columns() || in.precision() != out.precision()) {
    throw Error("an operator was given blocks of fermions that do not suit it or each other");
  }
  const bool takes_norms = squared_norms != nullptr;
  double* const partial_norms =
      takes_norms ? partial_norms_.room_for(space_.board().sites(), out.columns()) : nullptr;

  const int rows = with_kernels(out, finish, [&]<class Kernels>(Kernels) {
    return launch_hop<Kernels>(in, out, finish, partial_norms);
  });
  if (takes_norms) partial_norms_.start_adding(rows, out.columns());
  if (meanwhile) meanwhile();
  if (!takes_norms) return;
  *squared_norms = partial_norms_.totals();
  space_.ranks().sum(std::span(*squared_norms).first(out.columns()));
}

void local(const FermionBlock& in, const FermionBlock& out, const Finish& finish) {
  with_kernels(out, finish, [&](auto kernels) {
    kernels.local(in, out, finish, {0, out.space().board().sites()});
  });
}

}  // namespace modqcd::dirac
