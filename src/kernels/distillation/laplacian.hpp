#pragma once

#include "fields/field.hpp"

namespace modqcd {

struct LaplacianTerms {
  double factor = 1;
  double shift = 0;
  double kept = 0;
};

/// out = factor (6 - H) in + shift × in + kept × out, with the H of Gaussian smearing. `in` needs a
/// halo, and that of the links must be filled. Collective.
void apply_laplacian(const GaugeField& links, const FermionField& in, const FermionField& out,
                     const LaplacianTerms& terms = {});

}  // namespace modqcd
