#pragma once

#include <optional>

#include "fields/field.hpp"

/// docs/measurements.md has the formulas. All calls are collective.
namespace modqcd {

struct LinkSmearing {
  enum class Kind { ape, stout };

  Kind kind = Kind::ape;
  double weight = 0;  ///< APE: of the link, against 1 for each staple; stout: ρ
  int steps = 1;
  bool is_spatial = true;  ///< whether time-like links and staples are left out

  /// Chroma ends APE's projection to SU(3), for all links of a direction at once, when a sweep
  /// changes their summed trace by less than `accuracy` of it. Otherwise each goes on to rounding.
  struct EarlyEnd {
    double accuracy;
    int most_sweeps;
  };
  std::optional<EarlyEnd> early_end{};
};

/// The result's halo is filled.
GaugeField smeared_links(const GaugeField& links, const LinkSmearing& smearing);

struct Gaussian {
  double width = 0;
  int steps = 1;
};

/// Repeats ψ += w²/(4N) (Hψ - 6ψ), on one fermion after another.
class GaussianSmearing {
 public:
  GaussianSmearing(const GaugeField& links, const Gaussian& shape);

  /// In place. If ψ vanishes outside one global time slice, naming it saves the work on the others.
  void operator()(const FermionField& psi, std::optional<int> only_slice = {}) const;

 private:
  GaugeField links_;
  Gaussian shape_;
  FermionField front_;
  FermionField back_;
};

}  // namespace modqcd
