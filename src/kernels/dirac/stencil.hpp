#pragma once

#include <functional>
#include <map>
#include <optional>

#include "fields/five_dim/face_exchange.hpp"
#include "fields/five_dim/partial_sums.hpp"
#include "kernels/dirac/launch.hpp"

namespace modqcd::dirac {

/// The hop H on one gauge field. It makes the links and buffers for a precision and a number of
/// columns when it first meets them. All calls are collective.
class Stencil {
 public:
  /// The halo of `links` must be filled.
  Stencil(FermionSpace space, GaugeField links, QuarkAction action);

  /// Must also be called after the links that it has were changed in place.
  void set_links(const GaugeField& links);

  [[nodiscard]] const GaugeField& gauge_field() const { return gauge_field_; }
  [[nodiscard]] const HopLinks& links(SolverPrecision precision);

  /// out = finish(H in), from one parity onto the other. `squared_norms` receives |out|².
  /// While they are summed, `meanwhile` may launch further hops that take no norms.
  void hop(const FermionBlock& in, const FermionBlock& out, const Finish& finish,
           PerColumn* squared_norms = nullptr, const std::function<void()>& meanwhile = {});

 private:
  /// Returns how many rows of partial norms it fills.
  template <class Kernels>
  int launch_hop(const FermionBlock& in, const FermionBlock& out, const Finish& finish,
                 double* partial_norms);

  FermionSpace space_;
  GaugeField gauge_field_;
  QuarkAction action_;
  std::optional<HopLinks> single_links_;
  std::optional<HopLinks> double_links_;
  std::map<std::size_t, FaceExchange> faces_;  ///< by their bytes for each site
  PartialSums partial_norms_;
};

/// out = finish(in), on one parity. `in` may be `out`. Not collective.
void local(const FermionBlock& in, const FermionBlock& out, const Finish& finish);

}  // namespace modqcd::dirac
