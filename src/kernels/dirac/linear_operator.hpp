// All that solvers know of an operator.
#pragma once

#include <functional>
#include <memory>

#include "fields/five_dim/fermion_block.hpp"

namespace modqcd {

/// What becomes of a product A v: out = add_to + factor A v. An operator can do this, and measure
/// the result, in the pass over memory that makes the product.
struct Update {
  PerColumn factor = for_all_columns(1);
  const FermionBlock* add_to = nullptr;
  PerColumn* squared_norms = nullptr;  ///< if not null, receives |out|²
  /// Makes them G A v and out† G⁻¹ out, with the G of exit_walls.hpp. Only the reduced operator of
  /// a domain-wall quark takes another weight than 1.
  double wall_weight = 1;

  /// For an operator that has made the product by itself. Collective.
  void carry_out(const FermionBlock& product, const FermionBlock& out) const;
};

/// next = r + β p. `next` may be p.
struct NewDirection {
  const FermionBlock& r;
  const PerColumn& beta;
  const FermionBlock& p;
  const FermionBlock& next;
};

/// The products of one step of CG on A†A: image = A p for a new direction p, and then A† image.
struct NormalStep {
  NewDirection direction;
  const FermionBlock& image;
  Update image_update;  ///< it has no `add_to`
  const FermionBlock& out;
  /// Called once the image's norms are known, since the length of the step depends on them.
  std::function<Update()> out_update;
};

/// A square matrix A on the fermions of a space. It acts on each column of a block, in the block's
/// precision; all blocks of one call are alike. `out` may be `in` or `add_to`. Calls are
/// collective.
class LinearOperator {
 public:
  /// Operators that build on each other share a workspace.
  explicit LinearOperator(FermionSpace space,
                          std::shared_ptr<Workspace> workspace = std::make_shared<Workspace>())
      : space_(std::move(space)), workspace_(std::move(workspace)) {}
  LinearOperator(const LinearOperator&) = delete;
  LinearOperator& operator=(const LinearOperator&) = delete;
  virtual ~LinearOperator() = default;

  virtual void apply(const FermionBlock& in, const FermionBlock& out,
                     const Update& update = {}) = 0;
  virtual void apply_adjoint(const FermionBlock& in, const FermionBlock& out,
                             const Update& update = {}) = 0;

  /// Makes the new direction, and applies A to it. An operator that can do so in fewer passes over
  /// memory overrides this. `out` may be the direction's r.
  virtual void apply_to_new(const NewDirection& direction, const FermionBlock& out,
                            const Update& update = {});

  /// An operator that can start on A† while the image's norms are summed overrides this.
  virtual void take_step(const NormalStep& step);

  /// b - A x, in a block from the workspace.
  FermionBlock residual(const FermionBlock& b, const FermionBlock& x,
                        PerColumn* squared_norms = nullptr);

  [[nodiscard]] const FermionSpace& space() const { return space_; }
  /// For its own temporary blocks, and those of its solvers.
  [[nodiscard]] const std::shared_ptr<Workspace>& workspace() const { return workspace_; }

 private:
  FermionSpace space_;
  std::shared_ptr<Workspace> workspace_;
};

/// An operator that is its own adjoint.
class HermitianOperator : public LinearOperator {
 public:
  using LinearOperator::LinearOperator;

  void apply_adjoint(const FermionBlock& in, const FermionBlock& out,
                     const Update& update = {}) final {
    apply(in, out, update);
  }
};

/// A†A, for an A that outlives it.
class NormalOperator final : public HermitianOperator {
 public:
  explicit NormalOperator(LinearOperator& a) : HermitianOperator(a.space(), a.workspace()), a_(a) {}

  void apply(const FermionBlock& in, const FermionBlock& out, const Update& update = {}) override;
  void apply_to_new(const NewDirection& direction, const FermionBlock& out,
                    const Update& update = {}) override;

 private:
  LinearOperator& a_;
};

/// The right-hand sides η of D ψ = η. They are made a parity at a time and as often as they are
/// needed, so that a solve need not hold them.
struct RightHandSides {
  int columns;
  /// Sets a block of one parity in double precision, and returns its squared norms. Collective.
  std::function<PerColumn(const FermionBlock& out)> fill;

  static RightHandSides from(const FermionBlock& block);
};

/// An operator D on all sites whose even sites can be eliminated. That leaves a system Q y = b on
/// the odd sites, with a residual of the same size as that of D ψ = η. Blocks are in double
/// precision, and come from the workspace.
class EvenOddOperator : public LinearOperator {
 public:
  using LinearOperator::LinearOperator;

  /// Q
  virtual LinearOperator& reduced() = 0;

  /// b. Sets `squared_norms` to |η|².
  virtual FermionBlock reduce_source(const RightHandSides& eta, PerColumn& squared_norms) = 0;
  /// The y that stands for the odd sites of ψ.
  virtual FermionBlock reduce_solution(const FermionBlock& psi) = 0;
  /// ψ on all sites. It takes over the memory of y.
  virtual FermionBlock expand_solution(const RightHandSides& eta, const FermionBlock& y) = 0;

  /// |η - D ψ|², with less memory than residual() takes.
  virtual PerColumn squared_residuals(const RightHandSides& eta, const FermionBlock& psi) = 0;
};

}  // namespace modqcd
