#pragma once

#include <array>
#include <complex>
#include <functional>

#include "fields/field.hpp"

/// None of these calls is collective.
namespace modqcd {

/// One complex number on each site: the shape of a source, or a phase.
struct Profile : Field {
  using Function = std::function<std::complex<double>(const Coordinate& global_position)>;
  Profile(const Lattice& lattice, const Function& value);
};

/// exp(2π i Σ_μ n_μ (x - x0)_μ / L_μ), where n need not be whole numbers.
struct PlaneWave {
  std::array<double, dimensions> n{};
  Coordinate origin{};
  Coordinate lattice{};

  std::complex<double> operator()(const Coordinate& x) const;
};

/// factor × exp(i p·(x - x0)) on one global time slice, and 0 elsewhere.
Profile wave_on_slice(const Lattice& lattice, const std::array<int, 3>& momentum,
                      const Coordinate& origin, int slice, double factor = 1);

}  // namespace modqcd
