#include "kernels/dirac/slice_matrix.hpp"

#include <algorithm>
#include <cmath>

#include "base/errors.hpp"

namespace modqcd::dirac {
namespace {

using Number = std::complex<double>;

/// The factor d + e S.
struct Linear {
  Number diagonal;
  Number shift;
};

Linear one(const QuarkAction& /*action*/, int /*s*/) {
  return {1, 0};
}
Linear b_row(const QuarkAction& action, int s) {
  return {action.b_on(s), action.c_on(s)};
}
Linear a_row(const QuarkAction& action, int s) {
  return {action.diagonal() * action.b_on(s) + 1.0, action.diagonal() * action.c_on(s) - 1.0};
}

using RowOf = Linear(const QuarkAction&, int);

SliceFraction fraction(const QuarkAction& action, RowOf numerator, RowOf denominator) {
  SliceFraction result{{}, {action.mass, action.mass}, action.is_complex()};
  for (int s = 0; s < action.ls(); ++s) {
    const Linear top = numerator(action, s);
    const Linear bottom = denominator(action, s);
    result.rows.push_back({top.diagonal, top.shift, bottom.diagonal, bottom.shift});
  }
  return result;
}

/// The defaults are a slice of padding, which hands the carry on and writes zero.
struct Step {
  Number direct = 0, from_carry = 0, decay = 1, to_carry = 0;
};

/// With y = (r + t S)⁻¹ in, the carry is the y that S brings to slice s. The adjoint runs the same
/// steps backwards, conjugated and with the carry's way in and way out exchanged.
std::vector<Step> recurrence(const SliceFraction& fraction, int chirality, int padded_length) {
  const int ls = static_cast<int>(fraction.rows.size());
  const int wall = chirality == 0 ? 0 : ls - 1;
  std::vector<Step> steps(padded_length);
  for (int s = 0; s < ls; ++s) {
    const auto [p, q, r, t] = fraction.rows[s];
    const double shift = s == wall ? -fraction.wall_masses[chirality] : 1;
    steps[s] = {p / r, shift * (q - p * t / r), -shift * t / r, 1.0 / r};
    if (fraction.is_adjoint) {
      const Step step = steps[s];
      steps[s] = {conj(step.direct), conj(step.to_carry), conj(step.decay), conj(step.from_carry)};
    }
  }
  return steps;
}

/// Collects SIMD vectors whose lanes depend on the part alone.
class VectorTable {
 public:
  VectorTable(SolverPrecision precision, bool is_complex)
      : precision_(precision), is_complex_(is_complex) {}

  template <class ValueOfPart>
  void append(const ValueOfPart& value) {
    const LaneLayout layout = lane_layout(precision_);
    for (int part = 0; part < layout.parts; ++part) {
      values_.insert(values_.end(), layout.folds, value(part).real());
    }
    for (int part = 0; is_complex_ && part < layout.parts; ++part) {
      values_.insert(values_.end(), layout.folds, value(part).imag());
    }
  }

  [[nodiscard]] DeviceBuffer on_device() const {
    if (!std::all_of(values_.begin(), values_.end(), [](double x) { return std::isfinite(x); })) {
      throw InputError("this mass, m5, b and c make the even-odd preconditioner singular");
    }
    constexpr const char* label = "fifth-dimension coefficients";
    if (precision_ == SolverPrecision::full) return DeviceBuffer::copy_of<double>(label, values_);
    return DeviceBuffer::copy_of<float>(label, std::vector<float>(values_.begin(), values_.end()));
  }

 private:
  SolverPrecision precision_;
  bool is_complex_;
  std::vector<double> values_;
};

}  // namespace

SliceFraction SliceFraction::a(const QuarkAction& action) {
  return fraction(action, a_row, one);
}
SliceFraction SliceFraction::b(const QuarkAction& action) {
  return fraction(action, b_row, one);
}
SliceFraction SliceFraction::k(const QuarkAction& action) {
  return fraction(action, b_row, a_row);
}
SliceFraction SliceFraction::a_inverse(const QuarkAction& action) {
  return fraction(action, one, a_row);
}

SliceMatrix::SliceMatrix(const SliceFraction& fraction)
    : is_complex_(fraction.is_complex),
      ascending_chirality_(fraction.is_adjoint ? 1 : 0),
      in_single_(tabulate(fraction, SolverPrecision::single)),
      in_double_(tabulate(fraction, SolverPrecision::full)) {}

SliceMatrix::Tables SliceMatrix::tabulate(const SliceFraction& fraction,
                                          SolverPrecision precision) const {
  const int parts = lane_layout(precision).parts;
  const int slices = lane_layout(precision).slices(static_cast<int>(fraction.rows.size()));
  VectorTable step_table(precision, is_complex_);
  VectorTable weight_table(precision, is_complex_);
  VectorTable mixing_table(precision, is_complex_);

  for (int chirality = 0; chirality < 2; ++chirality) {
    const bool ascends = chirality == ascending_chirality_;
    const auto steps = recurrence(fraction, chirality, parts * slices);

    // Going against the carry, `survival` is what is left of it at the end of the part.
    std::vector<Number> weights(steps.size());
    std::vector<Number> survival(parts, 1.0);
    Number round_trip = 1;
    for (int n = 0; n < parts * slices; ++n) {
      const int s = ascends ? parts * slices - 1 - n : n;
      weights[s] = steps[s].to_carry * survival[s / slices];
      survival[s / slices] *= steps[s].decay;
      round_trip *= steps[s].decay;
    }

    for (int j = 0; j < slices; ++j) {
      for (const auto member : {&Step::direct, &Step::from_carry, &Step::decay, &Step::to_carry}) {
        step_table.append([&](int part) { return steps[part * slices + j].*member; });
      }
      weight_table.append([&](int part) { return weights[part * slices + j]; });
    }

    // A part's carry crosses the parts in between, and then goes around any number of times.
    const auto next = [&](int part) { return (part + (ascends ? 1 : parts - 1)) % parts; };
    for (int n = 0; n < parts; ++n) {
      mixing_table.append([&](int part) {
        Number share = 1.0 / (1.0 - round_trip);
        for (int between = next((part + n) % parts); between != part; between = next(between)) {
          share *= survival[between];
        }
        return share;
      });
    }
  }
  return {step_table.on_device(), weight_table.on_device(), mixing_table.on_device()};
}

}  // namespace modqcd::dirac
