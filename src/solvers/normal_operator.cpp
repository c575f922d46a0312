#include "solvers/normal_operator.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "kernels/dirac/plain_order.hpp"
#include "kernels/dirac/schur_operator.hpp"

namespace modqcd {
namespace {

using dirac::SliceFraction;
using dirac::SliceMatrix;

/// A block of vectors as the solver's kernels take it: the odd sites, and then any even ones.
using Block = std::vector<FiveDimField>;

constexpr std::array parities{Parity::odd, Parity::even};

int bundles() {
  return dirac::bundles_for(HermitianOperator::block);
}

/// X†X with X = M.
class EvenOddKernels {
 public:
  static constexpr OperatorForm form = OperatorForm::even_odd;
  static constexpr int parts = 1;
  static constexpr int own_fields = 2;

  EvenOddKernels(std::shared_ptr<const Checkerboard> board, const GaugeField& links,
                 const QuarkAction& action, SolverPrecision precision)
      : schur_(std::move(board), links, action, precision, bundles()),
        between_(stencil().make_field()) {}

  dirac::Stencil& stencil() { return schur_.stencil(); }

  /// out += factor X†X in, and returns |X in|².
  PerColumn add(double factor, const Block& in, const Block& out) {
    schur_.apply_k(in.front(), between_);
    const PerColumn norms = schur_.apply(in.front(), between_, between_);
    schur_.apply_adjoint(between_, out.front(), for_all_columns(factor), &out.front());
    return norms;
  }

 private:
  dirac::SchurOperator schur_;
  FiveDimField between_;
};

/// The same with X = D = A + H B, whose adjoint is γ5 (A† + B† H) γ5.
class WholeKernels {
 public:
  static constexpr OperatorForm form = OperatorForm::whole;
  static constexpr int parts = 2;
  static constexpr int own_fields = 3;

  WholeKernels(std::shared_ptr<const Checkerboard> board, const GaugeField& links,
               const QuarkAction& action, SolverPrecision precision)
      : stencil_(std::move(board), links, action, precision, bundles()),
        a_(SliceFraction::a(action), precision),
        b_(SliceFraction::b(action), precision),
        a_adjoint_(SliceFraction::a(action).adjoint(), precision),
        b_adjoint_(SliceFraction::b(action).adjoint(), precision),
        between_{stencil_.make_field(), stencil_.make_field()},
        scratch_(stencil_.make_field()) {}

  dirac::Stencil& stencil() { return stencil_; }

  PerColumn add(double factor, const Block& in, const Block& out) {
    PerColumn norms{};
    for (int p = 0; p < parts; ++p) {
      const FiveDimField& w = between_[p];  // γ5 D in
      stencil_.local(in[p], w, {.matrix = &a_, .gamma5 = true});
      stencil_.local(in[1 - p], scratch_, {.matrix = &b_});
      const PerColumn share =
          stencil_.hop_with_norm(parities[p], scratch_, w, {.gamma5 = true, .add_to = &w});
      for (int i = 0; i < max_batch; ++i) norms[i] += share[i];
    }
    for (int p = 0; p < parts; ++p) {
      dirac::Finish finish{.gamma5 = true, .factor = for_all_columns(factor), .add_to = &out[p]};
      finish.matrix = &a_adjoint_;
      stencil_.local(between_[p], out[p], finish);
      finish.matrix = &b_adjoint_;
      stencil_.hop(parities[p], between_[1 - p], out[p], finish);
    }
    return norms;
  }

 private:
  dirac::Stencil stencil_;
  SliceMatrix a_;
  SliceMatrix b_;
  SliceMatrix a_adjoint_;
  SliceMatrix b_adjoint_;
  Block between_;
  FiveDimField scratch_;
};

/// Kernels of one precision, with two blocks to work on.
template <class Kernels>
struct Workspace {
  Kernels kernels;
  Block current;
  Block other;

  Workspace(const std::shared_ptr<const Checkerboard>& board, const GaugeField& links,
            const QuarkAction& action, SolverPrecision precision)
      : kernels(board, links, action, precision) {
    for (int p = 0; p < Kernels::parts; ++p) {
      current.push_back(kernels.stencil().make_field());
      other.push_back(kernels.stencil().make_field());
    }
  }

  /// Puts the vectors in `current`, and zeros in `other`.
  void load(Vectors in) {
    for (int p = 0; p < Kernels::parts; ++p) {
      current[p].set_zero();
      other[p].set_zero();
      dirac::copy_to_columns(kernels.stencil().board(), parities[p], in, current[p]);
    }
  }

  void unload(const Block& from, Vectors out) {
    for (int p = 0; p < Kernels::parts; ++p) {
      dirac::copy_from_columns(kernels.stencil().board(), parities[p], from[p], out);
    }
  }
};

template <class Kernels>
class NormalOperator final : public HermitianOperator {
 public:
  NormalOperator(const GaugeField& links, const QuarkAction& action)
      : ls_(action.ls()),
        board_(dirac::make_checkerboard(links.lattice(), ls_, bundles(), SolverPrecision::single)),
        exact_(board_, links, action, SolverPrecision::full),
        fast_(board_, links, action, SolverPrecision::single) {}

  static std::size_t bytes_needed(SiteIndex sites, int ls) {
    const FiveDimShape shape{static_cast<int>(sites / 2), ls, bundles()};
    std::size_t bytes = sites * (sizeof(Neighbours) + sizeof(Coordinate));
    for (const SolverPrecision precision : {SolverPrecision::single, SolverPrecision::full}) {
      bytes +=
          dirac::HopLinks::bytes_needed(sites, precision) +
          (Kernels::own_fields + 2 * Kernels::parts) * FiveDimField::bytes_needed(shape, precision);
    }
    return bytes;
  }

  [[nodiscard]] const Lattice& lattice() const override { return board_->lattice(); }
  [[nodiscard]] std::size_t vector_size() const override {
    return lattice().local_box().sites() * numbers_per_site(ls_, Kernels::form);
  }

  std::array<double, block> apply(Vectors in, Vectors out) override {
    exact_.load(in);
    const PerColumn norms = exact_.kernels.add(1, exact_.current, exact_.other);
    exact_.unload(exact_.other, out);
    std::array<double, block> expectations{};
    std::copy_n(norms.begin(), block, expectations.begin());
    return expectations;
  }

  // The kernels add to a field but cannot negate it. So with y = (centre - A) / half_width they
  // make U_k = ±T_k(y), signed + + - - + + …, for which U_{k+1} = U_{k-1} + (-1)^k 2 y U_k. The
  // sign of the last is put on the input.
  void filter(const Chebyshev& polynomial, Vectors in, Vectors out) override {
    const double centre = (polynomial.from + polynomial.to) / 2;
    const double half_width = (polynomial.to - polynomial.from) / 2;
    fast_.load(in);
    if (polynomial.degree % 4 >= 2) {
      for (const FiveDimField& part : fast_.current) {
        fast_.kernels.stencil().local(part, part, {.factor = for_all_columns(-1)});
      }
    }
    for (int k = 0; k < polynomial.degree; ++k) {
      const double weight = (k == 0 ? 1 : k % 2 == 0 ? 2 : -2) / half_width;
      for (int p = 0; p < Kernels::parts; ++p) {
        fast_.kernels.stencil().local(
            fast_.current[p], fast_.other[p],
            {.factor = for_all_columns(weight * centre), .add_to = &fast_.other[p]});
      }
      fast_.kernels.add(-weight, fast_.current, fast_.other);
      std::swap(fast_.current, fast_.other);
    }
    fast_.unload(fast_.current, out);
  }

 private:
  int ls_;
  std::shared_ptr<const Checkerboard> board_;
  Workspace<Kernels> exact_;
  Workspace<Kernels> fast_;
};

}  // namespace

std::unique_ptr<HermitianOperator> make_normal_operator(const GaugeField& links,
                                                        const QuarkAction& action,
                                                        OperatorForm form) {
  if (form == OperatorForm::whole) {
    return std::make_unique<NormalOperator<WholeKernels>>(links, action);
  }
  return std::make_unique<NormalOperator<EvenOddKernels>>(links, action);
}

std::size_t normal_operator_bytes(SiteIndex local_sites, int ls, OperatorForm form) {
  return form == OperatorForm::whole
             ? NormalOperator<WholeKernels>::bytes_needed(local_sites, ls)
             : NormalOperator<EvenOddKernels>::bytes_needed(local_sites, ls);
}

}  // namespace modqcd
