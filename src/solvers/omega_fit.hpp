// What a domain-wall action does in its fifth dimension, as functions of one number.
//
// If b - c is the same on all slices, χ_s = P- ψ_s + P+ ψ_{s-1} obeys χ_{s+1} = t_s χ_s, where
// t_s = (ω_s - x) / (ω_s + x), ω_s = 1 / (b_s + c_s), and x is the hermitian kernel
// γ5 Dw / (2 + (b - c) Dw). The 4D propagator depends on the ω only through the sign function
// ε(x) = (1 - Π t_s) / (1 + Π t_s). So a short action with nearly the same ε stands in for a long.
#pragma once

#include <complex>
#include <optional>
#include <vector>

#include "base/quark_action.hpp"

namespace modqcd {

using Omegas = std::vector<std::complex<double>>;

/// A shorter action, given the one that it stands in for.
struct StandIn {
  Omegas omega;
  double range = 0;  ///< the largest |x| for which it is meant
  double error = 0;  ///< the most by which the two sign functions differ up to there
};

Omegas omegas_of(const QuarkAction& action);

/// The value of b - c, or nothing if it differs between the slices.
std::optional<double> b_minus_c(const QuarkAction& action);

/// The action with the same kernel, whose b - c must be constant, but with these slices.
QuarkAction with_omegas(QuarkAction action, const Omegas& omega);

/// The largest |x| on a usual gauge field without smearing. Nothing if the kernel may be singular.
std::optional<double> usual_range(const QuarkAction& action);

/// The largest difference between two sign functions on [0, range].
double sign_error(const Omegas& one, const Omegas& other, double range);

/// The `ls` values that minimise that error, or that bring it below 1e-7. They are real or come in
/// conjugate pairs, have eight digits, and fall from the walls to the middle. `ls` must be even and
/// less than the length of `target`, whose real parts must be positive.
Omegas fit_omegas(const Omegas& target, int ls, double range);

/// Row s has the weights with which the stand-in's χ_0 … χ_ls sum most nearly to the target's χ_s,
/// if both solve for one 4D source.
std::vector<std::vector<std::complex<double>>> slice_weights(const Omegas& target,
                                                             const StandIn& stand_in);

}  // namespace modqcd
