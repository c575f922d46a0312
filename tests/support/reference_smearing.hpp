// The smearing and gauge condition of docs/measurements.md, formula by formula.
#pragma once

#include "support/reference_fields.hpp"

namespace reference {

Fermion gaussian_smeared(const Torus& torus, const Links& links, Fermion psi, double width,
                         int steps);

/// From `site` along mu, in the planes with each other direction below `directions`.
ColourMatrix staples(const Torus& torus, const Links& links, int site, int mu, int directions);

/// One step, on the directions below `directions`.
Links stout_smeared(const Torus& torus, const Links& links, double rho, int directions);

/// θ on the worst time slice: of Coulomb gauge for 3 directions, and of Landau gauge for 4.
double gauge_theta(const Torus& torus, const Links& links, int directions);

/// (M - M†)/2 - tr(M - M†)/6
ColourMatrix traceless_antihermitian(const ColourMatrix& m);

}  // namespace reference
