#pragma once

#include <memory>
#include <optional>

#include "fields/five_dim/face_exchange.hpp"
#include "kernels/dirac/launch.hpp"

namespace modqcd::dirac {

/// The hop and the local kernel of one precision and batch, with the links and buffers they need.
/// All calls are collective.
class Stencil {
 public:
  /// The halo of `links` must be filled.
  Stencil(std::shared_ptr<const Checkerboard> board, const GaugeField& links,
          const QuarkAction& action, SolverPrecision precision, int bundles);

  [[nodiscard]] const Checkerboard& board() const { return *board_; }
  [[nodiscard]] SolverPrecision precision() const { return precision_; }
  [[nodiscard]] const FiveDimShape& shape() const { return shape_; }
  [[nodiscard]] const HopLinks& links() const { return links_; }
  [[nodiscard]] FiveDimField make_field() const { return {shape_, precision_}; }

  /// out = finish(H in), on the sites of `parity`. `in` must not be `out`.
  void hop(Parity parity, const FiveDimField& in, const FiveDimField& out, const Finish& finish) {
    launch_hop(parity, in, out, finish, nullptr);
  }
  /// The same, and returns |out|².
  PerColumn hop_with_norm(Parity parity, const FiveDimField& in, const FiveDimField& out,
                          const Finish& finish);

  /// out = finish(in).
  void local(const FiveDimField& in, const FiveDimField& out, const Finish& finish) const;

 private:
  int launch_hop(Parity parity, const FiveDimField& in, const FiveDimField& out,
                 const Finish& finish, double* partial_norms);

  std::shared_ptr<const Checkerboard> board_;
  SolverPrecision precision_;
  FiveDimShape shape_;
  int columns_;
  HopLinks links_;
  DeviceBuffer partial_norms_;
  std::optional<FaceExchange> faces_;
};

/// The site order that suits the back end's caches for spinors of this size.
std::shared_ptr<const Checkerboard> make_checkerboard(const Lattice& lattice, int ls, int bundles,
                                                      SolverPrecision precision);

/// How many bundles hold this many right-hand sides.
int bundles_for(int columns);

}  // namespace modqcd::dirac
