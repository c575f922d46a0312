// The vectors of all operators and solvers.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/solver_precision.hpp"
#include "fields/five_dim/checkerboard.hpp"

namespace modqcd {

/// The most columns of a block.
inline constexpr int max_batch = 12;

/// One number for each column of a block.
using PerColumn = std::array<double, max_batch>;

constexpr PerColumn for_all_columns(double value) {
  PerColumn result{};
  result.fill(value);
  return result;
}

constexpr PerColumn sum_of(PerColumn a, const PerColumn& b) {
  for (int i = 0; i < max_batch; ++i) a[i] += b[i];
  return a;
}

/// How the lanes of a SIMD vector are shared out. They hold `folds` sites that lie far apart, times
/// `parts` equal stretches of the fifth dimension, and the site runs fastest. So a single column
/// fills all lanes. On a GPU both numbers are 1.
///
/// A 4D fermion has no slices to share out. Its box is folded further instead, until it fills the
/// vectors of single precision, and its seats lie in the lanes in their own order.
struct LaneLayout {
  int folds;
  int parts;

  [[nodiscard]] constexpr int lanes() const { return folds * parts; }
  /// The length of one part. Slices beyond Ls are padding, and stay zero.
  [[nodiscard]] constexpr int slices(int ls) const { return (ls + parts - 1) / parts; }
};

LaneLayout lane_layout(SolverPrecision precision);

/// The blocks for which an order of the sites is chosen, so that their neighbours stay in the
/// cache. Others work in that order too, a little more slowly.
struct TypicalBlock {
  int columns = 1;
  SolverPrecision precision = SolverPrecision::single;
};

/// Where 5D fermions live: on Ls slices of all sites of a lattice, or of those of one parity.
/// Ls = 1 gives 4D fermions. Cheap to copy.
class FermionSpace {
 public:
  /// Of all sites. Throws an InputError unless the local extents are even.
  FermionSpace(const Lattice& lattice, int ls, const TypicalBlock& typical = {});

  [[nodiscard]] FermionSpace on(Parity parity) const { return {board_, ls_, parity}; }
  [[nodiscard]] FermionSpace on_all_sites() const { return {board_, ls_, std::nullopt}; }

  [[nodiscard]] const Lattice& lattice() const { return board_->lattice(); }
  [[nodiscard]] const comm::Communicator& ranks() const { return lattice().communicator; }
  [[nodiscard]] const Checkerboard& board() const { return *board_; }
  [[nodiscard]] int ls() const { return ls_; }
  [[nodiscard]] bool is_4d() const { return ls_ == 1; }
  /// The vectors of spinors that a column has at each site of the board.
  [[nodiscard]] int slices(SolverPrecision precision) const;
  /// One or both, even first.
  [[nodiscard]] std::span<const Parity> parities() const;

  /// The complex numbers of a fermion, for each site of the whole lattice.
  [[nodiscard]] int numbers_per_site() const;
  [[nodiscard]] double dimension() const;

  /// Whether their fermions lie alike in memory.
  bool operator==(const FermionSpace&) const = default;

 private:
  FermionSpace(std::shared_ptr<const Checkerboard> board, int ls, std::optional<Parity> parity)
      : board_(std::move(board)), ls_(ls), parity_(parity) {}

  std::shared_ptr<const Checkerboard> board_;
  int ls_;
  std::optional<Parity> parity_;
};

/// From 1 to max_batch 5D fermions, its columns, in one precision and in the memory of the back
/// end. This is a handle: copies and parts share the numbers.
///
/// column_algebra.hpp and block_algebra.hpp compute with blocks, fermion_records.hpp fills and
/// reads them, and kernels see them through fermion_view.hpp.
class FermionBlock {
 public:
  /// All zeros.
  FermionBlock(const FermionSpace& space, int columns, SolverPrecision precision);
  /// Shares the numbers of two blocks of one parity each.
  static FermionBlock joined(const FermionBlock& even, const FermionBlock& odd);

  /// The memory of one column of one parity. `local_sites` counts the rank's sites of both
  /// parities. For 4D fermions with AVX-512 it is an upper bound, as it assumes a box that fills
  /// only eight lanes.
  static std::size_t bytes_needed(SiteIndex local_sites, int ls, SolverPrecision precision);

  [[nodiscard]] const FermionSpace& space() const { return space_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] SolverPrecision precision() const { return precision_; }

  [[nodiscard]] FermionBlock on(Parity parity) const;
  [[nodiscard]] FermionBlock columns(int first, int count) const;
  [[nodiscard]] FermionBlock column(int number) const { return columns(number, 1); }

  void set_zero() const;
  /// Whether both start with the same numbers in memory.
  [[nodiscard]] bool aliases(const FermionBlock& other) const;

  /// These four are for the kernels, which take a block of one parity.
  [[nodiscard]] Parity parity() const { return space_.parities().front(); }
  [[nodiscard]] const DeviceBuffer& words() const { return half(parity()).words; }
  /// Empty except in half precision.
  [[nodiscard]] const DeviceBuffer& scales() const { return half(parity()).scales; }
  /// Whether the next kernel will not find it in a CPU's cache anyway.
  [[nodiscard]] bool outgrows_cache() const;

 private:
  friend class Workspace;

  struct Half {
    DeviceBuffer words;
    DeviceBuffer scales;
  };

  /// `allocate` gives so many bytes for one parity.
  template <class Allocate>
  FermionBlock(const FermionSpace& space, int columns, SolverPrecision precision,
               const Allocate& allocate);

  [[nodiscard]] const Half& half(Parity p) const { return halves_[static_cast<int>(p)]; }

  FermionSpace space_;
  int columns_;
  SolverPrecision precision_;
  std::array<Half, 2> halves_;  ///< by parity
};

/// The columns of several blocks, side by side.
using Blocks = std::span<const FermionBlock>;

int columns_in(Blocks blocks);

/// So many blocks of one column, all zeros.
std::vector<FermionBlock> single_columns(const FermionSpace& space, int count,
                                         SolverPrecision precision);

/// Lends blocks for temporary use. Allocating one takes longer than a pass over it, so the memory
/// of a block comes back here when its last copy goes.
class Workspace {
 public:
  FermionBlock zeros(const FermionSpace& space, int columns, SolverPrecision precision);
  /// With any values, for a kernel that overwrites them all.
  FermionBlock scratch(const FermionSpace& space, int columns, SolverPrecision precision);
  FermionBlock scratch_like(const FermionBlock& model) {
    return scratch(model.space(), model.columns(), model.precision());
  }

  /// Frees what is not lent out.
  void trim();

 private:
  struct Loan {
    DeviceBuffer memory;
    SolverPrecision precision;
    int ls;
  };
  std::vector<Loan> loans_;
};

}  // namespace modqcd
