#include "kernels/dirac/clover_matrix.hpp"

#include <utility>

#include "fields/algebra/gamma.hpp"
#include "kernels/dirac/coefficient_table.hpp"
#include "kernels/gauge/link_paths.hpp"

namespace modqcd::dirac {
namespace {

constexpr int size = CloverMatrix::block_size;
constexpr int site_reals = 2 * CloverMatrix::block_reals;

/// A smaller |pivot|² makes a block singular. Its entries are of order one.
constexpr double least_pivot = 1e-24;

using Block = ComplexDouble[size][size];

/// The blocks of one parity in double precision.
struct Table {
  CoefficientLayout<double> place;
  double* numbers;

  Table(const FermionSpace& space, const DeviceBuffer& memory)
      : place(space, site_reals), numbers(memory.data<double>()) {}

  [[nodiscard]] KOKKOS_FUNCTION double& at(int seat, int chirality, int k) const {
    return numbers[place(seat, chirality * CloverMatrix::block_reals + k)];
  }

  KOKKOS_FUNCTION void store(int seat, int chirality, const Block& a) const {
    for (int i = 0; i < size; ++i) {
      at(seat, chirality, i) = a[i][i].re;
      for (int j = 0; j < i; ++j) {
        at(seat, chirality, CloverMatrix::below_diagonal(i, j)) = a[i][j].re;
        at(seat, chirality, CloverMatrix::below_diagonal(i, j) + 1) = a[i][j].im;
      }
    }
  }

  KOKKOS_FUNCTION void load(int seat, int chirality, Block& a) const {
    for (int i = 0; i < size; ++i) {
      a[i][i] = {at(seat, chirality, i), 0};
      for (int j = 0; j < i; ++j) {
        const int k = CloverMatrix::below_diagonal(i, j);
        a[i][j] = {at(seat, chirality, k), at(seat, chirality, k + 1)};
        a[j][i] = conj(a[i][j]);
      }
    }
  }
};

/// A = diagonal - Σ_{μ<ν} (csw/16) γμ γν (Q_μν - Q_μν†)
struct BuildBlocks {
  struct Plane {
    int mu;
    int nu;
    /// Row r of -(csw/16) γμ γν has its one entry in column r xor `flip`.
    int flip;
    ComplexDouble entry[spins];
  };

  FieldView u;
  const Coordinate* positions;
  Table out;
  double diagonal;
  Coordinate lattice;
  /// |phase|², which a plaquette gains by crossing the boundary and coming back.
  double crossing[dimensions]{};
  Plane planes[dimensions * (dimensions - 1) / 2]{};

  BuildBlocks(const GaugeField& links, const QuarkAction& action, const Coordinate* seat_positions,
              const Table& table)
      : u(view(links)),
        positions(seat_positions),
        out(table),
        diagonal(action.diagonal()),
        lattice(links.lattice().extents()) {
    constexpr std::array gammas{gamma_x, gamma_y, gamma_z, gamma_t};
    Plane* plane = planes;
    for (int nu = 0; nu < dimensions; ++nu) {
      crossing[nu] = std::norm(action.boundary[nu]);
      for (int mu = 0; mu < nu; ++mu, ++plane) {
        const Gamma product = gammas[mu] * gammas[nu];
        *plane = {mu, nu, product.flip, {}};
        for (int row = 0; row < spins; ++row) {
          const std::complex<double> z = -action.csw[mu][nu] / 16 * product.entry_in_row(row);
          plane->entry[row] = {z.real(), z.imag()};
        }
      }
    }
  }

  KOKKOS_FUNCTION void operator()(int seat) const {
    Block a[2]{};
    MODQCD_KEEP_LOOP
    for (const Plane& plane : planes) {
      // The mirrored leaves run the other way round, which changes the sign of Q - Q†.
      ColourMatrix q = leaves<+1>(positions[seat], plane);
      q += -1.0 * leaves<-1>(positions[seat], plane);
      for (int row = 0; row < spins; ++row) {
        const int first_row = row % 2 * colours;
        const int first_column = (row ^ plane.flip) % 2 * colours;
        for (int i = 0; i < colours; ++i) {
          for (int j = 0; j < colours; ++j) {
            a[row / 2][first_row + i][first_column + j] +=
                plane.entry[row] * (q(i, j) - conj(q(j, i)));
          }
        }
      }
    }
    for (int chirality = 0; chirality < 2; ++chirality) {
      for (int i = 0; i < size; ++i) a[chirality][i][i].re += diagonal;
      out.store(seat, chirality, a[chirality]);
    }
  }

  /// The two plaquettes on one side of the μ axis.
  template <int Side>
  [[nodiscard]] KOKKOS_FUNCTION ColourMatrix leaves(const Coordinate& x, const Plane& plane) const {
    const HalfPlane<Side> p{u, u.site(x), Axis(u, x, plane.mu), Axis(u, x, plane.nu)};
    const double across = weight(x, plane.nu, Side);
    ColourMatrix sum = across * weight(x, plane.mu, +1) * leaf_ahead(p);
    sum += across * weight(x, plane.mu, -1) * leaf_behind(p);
    return sum;
  }

  [[nodiscard]] KOKKOS_FUNCTION double weight(const Coordinate& x, int mu, int step) const {
    return u.box.origin[mu] + x[mu] == (step > 0 ? lattice[mu] - 1 : 0) ? crossing[mu] : 1;
  }
};

/// In place, by Gauss-Jordan elimination. It picks pivots, since a rough field can make a block
/// indefinite. Returns false for a singular one.
KOKKOS_FUNCTION bool invert(Block& a) {
  const auto swap = [](ComplexDouble& x, ComplexDouble& y) {
    const ComplexDouble kept = x;
    x = y;
    y = kept;
  };
  int pivots[size];
  for (int k = 0; k < size; ++k) {
    pivots[k] = k;
    for (int i = k + 1; i < size; ++i) {
      if (norm(a[i][k]) > norm(a[pivots[k]][k])) pivots[k] = i;
    }
    for (int j = 0; j < size; ++j) swap(a[k][j], a[pivots[k]][j]);
    if (norm(a[k][k]) < least_pivot) return false;

    const ComplexDouble reciprocal = 1 / norm(a[k][k]) * conj(a[k][k]);
    a[k][k] = {1, 0};
    for (int j = 0; j < size; ++j) a[k][j] = reciprocal * a[k][j];
    for (int i = 0; i < size; ++i) {
      if (i == k) continue;
      const ComplexDouble factor = a[i][k];
      a[i][k] = {0, 0};
      for (int j = 0; j < size; ++j) a[i][j] -= factor * a[k][j];
    }
  }
  for (int k = size - 1; k >= 0; --k) {
    for (int i = 0; i < size; ++i) swap(a[i][k], a[i][pivots[k]]);
  }
  return true;
}

struct InvertBlocks {
  Table in;
  Table out;

  KOKKOS_FUNCTION void operator()(int seat, int& singular) const {
    for (int chirality = 0; chirality < 2; ++chirality) {
      Block a;
      in.load(seat, chirality, a);
      if (!invert(a)) ++singular;
      out.store(seat, chirality, a);
    }
  }
};

struct RoundBlocks {
  Table in;
  CoefficientLayout<float> place;
  float* out;

  KOKKOS_FUNCTION void operator()(int seat) const {
    for (int k = 0; k < site_reals; ++k)
      out[place(seat, k)] = static_cast<float>(in.at(seat, 0, k));
  }
};

DeviceBuffer allocate_table(const FermionSpace& space) {
  return CoefficientLayout<double>(space, site_reals).allocate("the clover term");
}

}  // namespace

CloverMatrix::CloverMatrix(FermionSpace space, const GaugeField& links, const QuarkAction& action)
    : space_(std::move(space)), multiple_(action.diagonal()) {
  if (!action.has_clover_term()) return;
  for (const Parity parity : space_.parities()) {
    const DeviceBuffer& memory = in_double_[static_cast<int>(parity)] = allocate_table(space_);
    Kokkos::parallel_for(
        "build_clover", space_.board().seats(),
        BuildBlocks(links, action, space_.board().positions(parity), {space_, memory}));
  }
}

CloverMatrix CloverMatrix::inverse() const {
  CloverMatrix result = *this;
  result.in_single_ = {};
  if (is_a_number()) {
    if (multiple_ * multiple_ < least_pivot) {
      throw InputError("this mass makes the even-odd solver singular");
    }
    result.multiple_ = 1 / multiple_;
    return result;
  }
  bool is_singular = false;
  for (const int p : {0, 1}) {
    result.in_double_[p] = allocate_table(space_);
    int singular = 0;
    Kokkos::parallel_reduce("invert_clover", space_.board().seats(),
                            InvertBlocks{{space_, in_double_[p]}, {space_, result.in_double_[p]}},
                            singular);
    is_singular = is_singular || singular > 0;
  }
  if (space_.ranks().any(is_singular)) {
    throw InputError(
        "this mass and csw make the clover term singular at a site, and so the even-odd solver");
  }
  return result;
}

const DeviceBuffer& CloverMatrix::entries(Parity parity, SolverPrecision precision) const {
  const int p = static_cast<int>(parity);
  if (precision == SolverPrecision::full || is_a_number()) return in_double_[p];
  if (in_single_[p].bytes() == 0) {
    const CoefficientLayout<float> layout(space_, site_reals);
    in_single_[p] = layout.allocate("the clover term");
    Kokkos::parallel_for("round_clover", space_.board().seats(),
                         RoundBlocks{{space_, in_double_[p]}, layout, in_single_[p].data<float>()});
  }
  return in_single_[p];
}

}  // namespace modqcd::dirac
