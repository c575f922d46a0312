#include "solvers/krylov.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "solvers/parts.hpp"

namespace modqcd {
namespace {

/// Applications of A†A in one multigrid iteration. With fewer, the passes over the basis take most
/// of the time; more save few iterations.
constexpr int multigrid_applications = 4;

SolverMethod method_of(const SolverSettings& settings) {
  return settings.method.value_or(SolverMethod::cg);
}

std::unique_ptr<TwoLevelPreconditioner> preconditioner_for(LinearOperator& a, SolverMethod method,
                                                           const CompressedModes* modes) {
  if (method != SolverMethod::multigrid) return nullptr;
  if (modes == nullptr) throw Error("a multigrid solve was given no compressed modes");
  return std::make_unique<TwoLevelPreconditioner>(a, *modes, multigrid_applications);
}

}  // namespace

SolverSettings with_method_for(const QuarkAction& action, SolverSettings settings) {
  settings.method =
      settings.method.value_or(action.is_wilson ? SolverMethod::bicgstab : SolverMethod::cg);
  return settings;
}

bool is_plain(const SolverSettings& settings) {
  return method_of(settings) == SolverMethod::cg || method_of(settings) == SolverMethod::bicgstab;
}

// BiCGStab needs more iterations in half precision, and saves little in each: most of what it
// reads are links and clover terms.
SolverPrecision inner_precision(const SolverSettings& settings) {
  if (method_of(settings) == SolverMethod::block) return SolverPrecision::single;
  const bool is_bicgstab = method_of(settings) == SolverMethod::bicgstab;
  return settings.precision.value_or(is_bicgstab ? SolverPrecision::single : SolverPrecision::half);
}

int batch_size(const SolverSettings& settings, bool is_gpu) {
  return settings.batch.value_or(is_plain(settings) ? best_batch(is_gpu) : max_batch);
}

KrylovInverter::KrylovInverter(LinearOperator& a, const SolverSettings& settings,
                               const CompressedModes* modes)
    : a_(a),
      method_(method_of(settings)),
      two_level_(preconditioner_for(a, method_, modes)),
      cg_(a, inner_precision(settings), two_level_.get()) {}

// Blocks of twelve columns are large. So the workspace is emptied before and after such a solve,
// and never holds its blocks together with those of the steps around it.
Iterations KrylovInverter::solve(const FermionBlock& b, const FermionBlock& x, const Goal& goal) {
  if (method_ == SolverMethod::cg) return cg_.solve(b, x, goal);
  if (method_ == SolverMethod::bicgstab) return bicgstab_.solve(b, x, goal);
  a_.workspace()->trim();
  const Iterations iterations =
      method_ == SolverMethod::block ? block_cg_.solve(b, x, goal) : cg_.solve(b, x, goal);
  a_.workspace()->trim();
  return iterations;
}

int KrylovInverter::applications_per_iteration(const SolverSettings& settings) {
  return method_of(settings) == SolverMethod::multigrid ? multigrid_applications : 1;
}

std::size_t KrylovInverter::bytes_needed(SiteIndex local_sites, int ls,
                                         const SolverSettings& settings, bool is_gpu) {
  const auto blocks = [&](int count, SolverPrecision precision) {
    return count * FermionBlock::bytes_needed(local_sites, ls, precision);
  };
  // The operator borrows a block in each precision, and b, x and the true residual are in double.
  const std::size_t in_double = blocks(4, SolverPrecision::full);
  const SolverPrecision inner = inner_precision(settings);
  if (method_of(settings) == SolverMethod::block) {
    return in_double + blocks(BlockConjugateGradient::blocks_needed, inner);
  }
  const bool is_preconditioned = method_of(settings) == SolverMethod::multigrid;
  const std::size_t iterating =
      blocks(ConjugateGradient::blocks_needed(inner, is_preconditioned) + 1, inner);
  if (method_of(settings) == SolverMethod::bicgstab) {
    // If CG takes over, the adjoint of this form of the operator borrows a block more.
    return in_double + std::max(blocks(BiCGStab::blocks_needed + 1, inner) +
                                    blocks(1, std::max(inner, SolverPrecision::single)),
                                iterating + blocks(1, inner) + blocks(1, SolverPrecision::full));
  }
  if (!is_preconditioned) return in_double + iterating;
  // It takes the true residual, and applies its polynomial, to one part of the batch at a time.
  const int batch = batch_size(settings, is_gpu);
  const std::size_t part = blocks(2, SolverPrecision::full) + blocks(4, inner);
  return std::max(in_double, blocks(2, SolverPrecision::full) + iterating +
                                 part * std::min(best_batch(is_gpu), batch) / batch);
}

}  // namespace modqcd
