#include "solvers/problem.hpp"

#include <cmath>
#include <stdexcept>

#include "fields/five_dim/column_algebra.hpp"
#include "fields/five_dim/fermion_records.hpp"
#include "support/test_fields.hpp"

namespace modqcd::test {

std::vector<Lattice> solver_lattices() {
  std::vector<Lattice> lattices;
  for (const Coordinate& extents : std::vector<Coordinate>{
           {4, 4, 4, 4}, {6, 2, 2, 6}, {2, 6, 6, 2}, {12, 2, 2, 2}, {2, 4, 2, 12}}) {
    for (const Lattice& lattice : all_splits(extents)) {
      if (lattice.decomposition.is_even()) lattices.push_back(lattice);
    }
  }
  if (lattices.empty()) throw std::logic_error("no test lattice suits this number of ranks");
  return lattices;
}

Lattice small_lattice() {
  return solver_lattices().back();
}

QuarkAction shamir(int ls) {
  return QuarkAction::moebius(0.2, 1.6, ls, 1, 0);
}

QuarkAction moebius(int ls) {
  return QuarkAction::moebius(0.2, 1.6, ls, 1.5, 0.5);
}

QuarkAction twisted(QuarkAction action) {
  action.boundary = {std::polar(1.0, 0.4), std::polar(1.0, -1.1), std::polar(1.0, 2.0),
                     std::polar(1.0, 2.9)};
  return action;
}

QuarkAction irregular(int ls) {
  QuarkAction action = twisted(moebius(ls));
  for (int s = 0; s < ls; ++s) {
    action.b[s] = 1.2 + 0.5 * s / ls;
    action.c[s] = 0.5 - 0.1 * (s % 3) - 0.1 * s / ls;
  }
  return action;
}

QuarkAction complex_valued(int ls) {
  QuarkAction action = irregular(ls);
  for (int s = 0; s < ls; ++s) action.imaginary_parts.push_back(0.3 * std::cos(2.0 * s));
  return action;
}

GaugeField Problem::gauge_field() const {
  auto field = scattered<GaugeField>(lattice, links);
  field.exchange_halo();
  return field;
}

reference::MoebiusOperator Problem::reference_operator() const {
  return {torus,
          links,
          {action.mass, action.m5, action.b, action.c, action.boundary, action.imaginary_parts}};
}

std::string Problem::description() const {
  return describe(lattice) + ", Ls " + std::to_string(action.ls()) + ", b_0 " +
         std::to_string(action.b[0]);
}

FermionBlock scattered_columns(const FermionSpace& space, SolverPrecision precision,
                               const std::vector<reference::Fermion5D>& columns) {
  const FermionBlock exact(space, static_cast<int>(columns.size()), SolverPrecision::full);
  for (int column = 0; column < exact.columns(); ++column) {
    for (int s = 0; s < space.ls(); ++s) {
      add_to_slices({column, s, s}, scattered<FermionField>(space.lattice(), columns[column][s]),
                    exact);
    }
  }
  FermionBlock rounded(space, exact.columns(), precision);
  copy(exact, rounded);
  return rounded;
}

std::vector<reference::Fermion5D> gathered_columns(const FermionBlock& block) {
  const FermionBlock exact(block.space(), block.columns(), SolverPrecision::full);
  copy(block, exact);
  const FermionField slice(block.space().lattice());
  std::vector<reference::Fermion5D> columns(block.columns());
  for (int column = 0; column < block.columns(); ++column) {
    for (int s = 0; s < block.space().ls(); ++s) {
      copy_from_slices({column, s, s}, exact, slice);
      columns[column].push_back(gathered<reference::Fermion>(slice));
    }
  }
  return columns;
}

reference::Links rounded_to_single(reference::Links links) {
  for (auto& site : links) {
    for (reference::ColourMatrix& link : site) {
      link = link.cast<std::complex<float>>().cast<reference::Complex>();
    }
  }
  return links;
}

}  // namespace modqcd::test
