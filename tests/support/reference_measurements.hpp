// The measurements of docs/conventions.md, index by index.
#pragma once

#include <array>
#include <vector>

#include "support/reference_fields.hpp"

namespace reference {

double plaquette(const Torus& torus, const Links& links);
double link_trace(const Links& links);

/// Tr[ Γsink S1(x) Γsource γ5 S2(x)† γ5 ] on every site.
std::vector<Complex> meson_density(const Propagator& first, const Propagator& second,
                                   const SpinMatrix& sink, const SpinMatrix& source);

/// Σ_x exp(-i p·(x - x0)) density(x) on each slice, time counting from x0.
std::vector<Complex> correlator(const Torus& torus, const std::vector<Complex>& density,
                                const std::array<int, 3>& momentum, const Point& origin);

/// The nucleon's two traces on every site, for the projector P.
std::vector<Complex> nucleon_density(const Propagator& up, const Propagator& down,
                                     const SpinMatrix& projector);

/// weight ε_abc (q1^aT A q2^b) q3^c, where the quarks have these flavours.
struct ThreeQuarks {
  double weight;
  std::array<int, 3> flavours;
};

/// tr[ P ⟨O Ō⟩ ] on every site, by Wick's theorem. O is a sum of products, whose matrix A is
/// `sink` in O and `source` in Ō.
std::vector<Complex> wick_density(const std::vector<Propagator>& quarks,
                                  const std::vector<ThreeQuarks>& products, const SpinMatrix& sink,
                                  const SpinMatrix& source, const SpinMatrix& projector);

/// The 12×12 matrix on one site.
Eigen::MatrixXcd dense(const Propagator& propagator, int site);

/// |actual - expected| / |expected|
double relative_distance(const std::vector<Complex>& actual, const std::vector<Complex>& expected);

}  // namespace reference
