#include "fields/five_dim/fermion_block.hpp"

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <limits>

#include "base/errors.hpp"
#include "fields/five_dim/fermion_view.hpp"

namespace modqcd {
namespace {

/// Of one column of one parity.
struct Sizes {
  std::size_t spinors;
  std::size_t word_bytes;
  std::size_t scale_bytes;
};

Sizes sizes(std::size_t spinors, SolverPrecision precision) {
  return with_format(precision, [&]<class F>(F) {
    return Sizes{spinors, spinors * F::words_for(spin_colours) * sizeof(typename F::Words),
                 F::is_fixed_point ? spinors * sizeof(typename F::Vector) : 0};
  });
}

int folds_for(int ls) {
  return ls == 1 ? SingleFormat::lanes : folds;
}

/// The links and the clover term pass through the cache too, and outweigh a column of 4D fermions.
Tiling tiling_in_4d(int columns, SolverPrecision precision) {
  constexpr int clover_reals = 72;
  constexpr int coefficients = 2 * hops * colours * colours + clover_reals;
  const int real_bytes = precision == SolverPrecision::full ? sizeof(double) : sizeof(float);
  const int site_bytes = folds_for(1) * real_bytes * (columns * 4 * spin_colours + coefficients);
  const auto sites_in = [&](int kibibytes) { return kibibytes * 1024 / site_bytes; };
  if (simd::enabled) return {2 * sites_in(2048), {4, 4, 4, 2}, sites_in(384)};
  // A block has a site of each parity for each thread of a team, in rows of whole cache lines.
  return {2 * sites_in(8192), {16, 4, 4, 1}, 0};
}

Tiling tiling_for(int ls, const TypicalBlock& typical) {
  // Blocks in half precision have the same order of sites as those of the reliable updates, so they
  // take the tiling of single precision.
  const SolverPrecision precision = std::max(typical.precision, SolverPrecision::single);
  if (ls == 1) return tiling_in_4d(typical.columns, precision);
  const auto site_bytes =
      static_cast<int>((simd::enabled ? 1 : typical.columns) *
                       FermionBlock::bytes_needed(SiteIndex{2} * folds, ls, precision));
  const auto sites_in = [&](int kibibytes) { return kibibytes * 1024 / site_bytes; };

  // The tiling's column counts the sites of both parities. Three of its time slices should fit a
  // GPU's shared cache, or a CPU core's next cache beyond its own. The times depend little on these
  // numbers.
  if (simd::enabled) return {2 * sites_in(600), {4, 4, 4, 2}, sites_in(256)};
  return {2 * sites_in(3072),
          precision == SolverPrecision::full ? Coordinate{4, 4, 4, 2} : Coordinate{8, 4, 4, 1}, 0};
}

/// Equal spaces that are alive together share their tables.
std::shared_ptr<const Checkerboard> board_for(const Lattice& lattice, const Tiling& tiling,
                                              int most_folds) {
  static std::vector<std::weak_ptr<const Checkerboard>> known;
  std::erase_if(known, [](const auto& board) { return board.expired(); });
  for (const auto& candidate : known) {
    auto board = candidate.lock();
    const Lattice& other = board->lattice();
    if (&other.communicator.state() == &lattice.communicator.state() &&
        other.extents() == lattice.extents() &&
        other.decomposition.grid == lattice.decomposition.grid && board->tiling() == tiling &&
        (board->folds() > folds) == (most_folds > folds)) {
      return board;
    }
  }
  auto board = std::make_shared<const Checkerboard>(lattice, tiling, most_folds);
  known.push_back(board);
  return board;
}

DeviceBuffer allocate_half(std::size_t bytes) {
  DeviceBuffer memory("a 5D fermion", bytes);
  memory.set_zero();
  return memory;
}

}  // namespace

LaneLayout lane_layout(SolverPrecision precision) {
  return with_format(precision, []<class F>(F) { return F::layout; });
}

FermionSpace::FermionSpace(const Lattice& lattice, int ls, const TypicalBlock& typical)
    : board_(board_for(lattice, tiling_for(ls, typical), folds_for(ls))), ls_(ls) {}

int FermionSpace::slices(SolverPrecision precision) const {
  return lane_layout(precision).slices(ls_ * board_->folds() / folds);
}

std::span<const Parity> FermionSpace::parities() const {
  static constexpr std::array both{Parity::even, Parity::odd};
  return parity_ ? std::span(both).subspan(static_cast<int>(*parity_), 1) : both;
}

int FermionSpace::numbers_per_site() const {
  return spin_colours * ls_ / (parity_ ? 2 : 1);
}

double FermionSpace::dimension() const {
  return static_cast<double>(numbers_per_site() * volume(lattice().extents()));
}

template <class Allocate>
FermionBlock::FermionBlock(const FermionSpace& space, int columns, SolverPrecision precision,
                           const Allocate& allocate)
    : space_(space), columns_(columns), precision_(precision) {
  if (columns < 1 || columns > max_batch) {
    throw Error("a block of fermions cannot have " + std::to_string(columns) + " columns");
  }
  const Sizes size =
      sizes(std::size_t{1} * space.board().sites() * space.slices(precision), precision);
  if (columns * size.spinors > std::numeric_limits<SpinorIndex>::max()) {
    throw InputError("the local 5D lattice is too large; use more ranks or a smaller solver.batch");
  }
  const std::size_t word_bytes = columns * size.word_bytes;
  const std::size_t scale_bytes = columns * size.scale_bytes;
  for (const Parity parity : space.parities()) {
    const DeviceBuffer memory = allocate(word_bytes + scale_bytes);
    halves_[static_cast<int>(parity)] = {memory.part(0, word_bytes),
                                         memory.part(word_bytes, scale_bytes)};
  }
}

FermionBlock::FermionBlock(const FermionSpace& space, int columns, SolverPrecision precision)
    : FermionBlock(space, columns, precision, allocate_half) {}

FermionBlock FermionBlock::joined(const FermionBlock& even, const FermionBlock& odd) {
  FermionBlock whole = even;
  whole.space_ = even.space_.on_all_sites();
  whole.halves_ = {even.half(Parity::even), odd.half(Parity::odd)};
  return whole;
}

std::size_t FermionBlock::bytes_needed(SiteIndex local_sites, int ls, SolverPrecision precision) {
  constexpr int folds_of_any_box = 8;
  const int board_folds = std::min(folds_for(ls), folds_of_any_box);
  const int slices = lane_layout(precision).slices(ls * board_folds / folds);
  const Sizes size = sizes(local_sites / 2 / board_folds * slices, precision);
  return size.word_bytes + size.scale_bytes;
}

FermionBlock FermionBlock::on(Parity parity) const {
  if (half(parity).words.bytes() == 0) throw Error("this block of fermions has the other parity");
  FermionBlock part = *this;
  part.space_ = space_.on(parity);
  part.halves_[static_cast<int>(opposite(parity))] = {};
  return part;
}

FermionBlock FermionBlock::columns(int first, int count) const {
  FermionBlock part = *this;
  part.columns_ = count;
  for (Half& half : part.halves_) {
    for (DeviceBuffer* buffer : {&half.words, &half.scales}) {
      const std::size_t bytes = buffer->bytes() / columns_;
      *buffer = buffer->part(first * bytes, count * bytes);
    }
  }
  return part;
}

void FermionBlock::set_zero() const {
  for (const Parity parity : space_.parities()) {
    half(parity).words.set_zero();
    half(parity).scales.set_zero();
  }
}

bool FermionBlock::aliases(const FermionBlock& other) const {
  return words().data<void>() == other.words().data<void>();
}

bool FermionBlock::outgrows_cache() const {
  constexpr std::size_t per_thread = std::size_t{2} << 20;
  return words().bytes() > per_thread * Kokkos::DefaultHostExecutionSpace().concurrency();
}

int columns_in(Blocks blocks) {
  int columns = 0;
  for (const FermionBlock& block : blocks) columns += block.columns();
  return columns;
}

std::vector<FermionBlock> single_columns(const FermionSpace& space, int count,
                                         SolverPrecision precision) {
  std::vector<FermionBlock> blocks;
  blocks.reserve(count);
  for (int i = 0; i < count; ++i) blocks.emplace_back(space, 1, precision);
  return blocks;
}

FermionBlock Workspace::zeros(const FermionSpace& space, int columns, SolverPrecision precision) {
  FermionBlock block = scratch(space, columns, precision);
  block.set_zero();
  return block;
}

// Memory keeps its precision and Ls, so that the slices of padding stay zero.
FermionBlock Workspace::scratch(const FermionSpace& space, int columns, SolverPrecision precision) {
  return {space, columns, precision, [&](std::size_t bytes) {
            for (const Loan& loan : loans_) {
              const bool fits = loan.memory.bytes() == bytes && loan.precision == precision &&
                                loan.ls == space.ls();
              if (fits && !loan.memory.is_shared()) return loan.memory;
            }
            loans_.push_back({allocate_half(bytes), precision, space.ls()});
            return loans_.back().memory;
          }};
}

void Workspace::trim() {
  std::erase_if(loans_, [](const Loan& loan) { return !loan.memory.is_shared(); });
}

}  // namespace modqcd
