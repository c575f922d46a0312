#pragma once

#include "kernels/dirac/finish_sink.hpp"
#include "kernels/dirac/staged_slices.hpp"
#include "kernels/dirac/teams.hpp"

/// The one loop nest of the solver's kernels. A team takes a few 4D sites with all their slices:
///
///   1. a Source makes a spinor for each slice, by a hop for instance;
///   2. a SiteTerm, the part of an operator that stays on a site, acts on them in team scratch;
///   3. a Sink combines each with other fields, stores it and measures its norm.
///
/// A SiteTerm is made from the Finish and a parity. Its TermKind names it for each format, as
/// In<F>. One that `has_slices` has apply(team, sites, staged), and is false if it does nothing;
/// see slice_recurrence.hpp. Any other is a function of one spinor; see clover_product.hpp.
///
/// On a GPU a thread has one slice. On a CPU a team is one thread that loops over SIMD vectors.
namespace modqcd::dirac {

/// A Source that has a GPU's team prepare something for each site, which all its slices then use;
/// see shared_hops.hpp.
template <class Source>
concept SharingSource = requires {
  typename Source::Shared;
};

template <class F, class Source, class SiteTerm>
class SiteSweep {
  using Vector = typename F::Vector;
  static constexpr bool is_sharing = SharingSource<Source>;

 public:
  /// Caps the registers of a GPU thread, so that enough loads are in flight.
  static constexpr int teams_per_core = [] {
    if (F::precision == SolverPrecision::full) return 3;
    if (F::precision == SolverPrecision::single || !SiteTerm::has_slices) return 4;
    return is_sharing ? 6 : 8;  // in half precision, a hop or a kernel that reads no neighbours
  }();

  SiteSweep(const Source& source, const SiteTerm& term, const FermionBlock& out,
            const Finish& finish, const SweepRange& range)
      : source_(source),
        sink_(out, finish, range.partial_norms != nullptr),
        term_(term),
        indexer_(out.space()),
        range_(range),
        columns_(out.columns()),
        sites_per_team_(simd::enabled ? sites_per_cpu_team : team_size() / indexer_.slices),
        blocks_((range.end - range.begin + sites_per_team_ - 1) / sites_per_team_) {}

  /// Runs of sites that one team takes. Each fills a row of partial norms.
  [[nodiscard]] int blocks() const { return blocks_; }
  /// On a GPU. Few teams fit a core in double precision, and smaller ones wait less at barriers. A
  /// sharing team of very few slices would need too much scratch memory.
  [[nodiscard]] int team_size() const {
    const bool is_small = F::precision == SolverPrecision::full ? indexer_.slices <= 16
                                                                : is_sharing && indexer_.slices < 4;
    return is_small ? largest_team / 2 : largest_team;
  }
  [[nodiscard]] int teams() const { return blocks() * columns_; }
  /// The Source and the SiteTerm use it in turn.
  [[nodiscard]] int scratch_bytes() const { return scratch_bytes_; }

  /// On a GPU, consecutive teams take the columns of the same sites, so that they share links in
  /// the cache. A CPU's cache is better spent on the neighbours of one column, if that has slices.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Team& team) const {
    const int fastest = goes_by_columns ? blocks_ : columns_;
    const int slow = fastest == 1 ? team.number() : team.number() / fastest;
    const int fast = team.number() - slow * fastest;
    const int turn = goes_by_columns ? fast : slow;
    const int column = goes_by_columns ? slow : fast;
    const int block = !simd::enabled && range_.runs_backwards ? blocks_ - 1 - turn : turn;
    const int first_site = range_.begin + block * sites_per_team_;
    const int sites_left = range_.end - first_site;
    const TeamSites sites{first_site, sites_left < sites_per_team_ ? sites_left : sites_per_team_,
                          by_rows_};
    const auto for_each_point = [&](const auto& body) MODQCD_INLINE {
      team.for_one_each(sites.count * indexer_.slices, [&](int i) MODQCD_INLINE {
        const int row = simd::enabled && sites_per_cpu_team == 1 ? 0 : by_slices_.quotient(i);
        const int slice = i - row * indexer_.slices;
        body(row, Point{column, first_site + row, slice, indexer_(column, first_site, i)});
      });
    };

    Vector norm{};
    if constexpr (!SiteTerm::has_slices) {
      for_each_point([&](int /*row*/, const Point& at) MODQCD_INLINE {
        norm += sink_(at, term_(at.site * indexer_.slices + at.slice, source_(at, sink_)));
      });
    } else if constexpr (simd::enabled) {
      // A CPU has not the registers to go from Source to Sink, with or without a SiteTerm.
      const StagedSlices<F> staged(team.scratch(scratch_bytes_), sites_per_team_, indexer_.slices);
      for_each_point([&](int row, const Point& at)
                         MODQCD_INLINE { staged.store(row, at.slice, source_(at, sink_)); });
      if (term_) term_.apply(team, sites, staged);
      for_each_point([&](int row, const Point& at)
                         MODQCD_INLINE { norm += sink_(at, staged.load(row, at.slice)); });
    } else {
      norm = with_a_thread_each(team, sites, column, for_each_point);
    }
    if (range_.partial_norms != nullptr) record_norm(team, norm, turn * columns_ + column);
  }

 private:
  static constexpr bool goes_by_columns = simd::enabled && SiteTerm::has_slices;
  /// A site without slices is too little work to pay for the start of a team.
  static constexpr int sites_per_cpu_team = SiteTerm::has_slices ? 1 : 8;
  /// About as many as a large GPU runs at once.
  static constexpr int teams_at_once = 640;

  [[nodiscard]] int scratch_needed() const {
    std::size_t bytes = 0;
    if constexpr (SiteTerm::has_slices) {
      if (simd::enabled || term_)
        bytes = StagedSlices<F>::bytes_needed(sites_per_team_, indexer_.slices);
    }
    if constexpr (is_sharing) {
      using Shared = typename Source::Shared;
      bytes = std::max(bytes, sites_per_team_ * sizeof(Shared) + alignof(Shared));
    }
    return static_cast<int>(bytes);
  }

  /// A GPU thread keeps its one spinor in registers, except for the SiteTerm. Returns its |out|².
  template <class Team, class ForEachPoint>
  KOKKOS_FORCEINLINE_FUNCTION Vector with_a_thread_each(const Team& team, const TeamSites& sites,
                                                        [[maybe_unused]] int column,
                                                        const ForEachPoint& for_each_point) const {
    char* const scratch = team.scratch(scratch_bytes_);
    Spinor<Vector> v;
    if constexpr (is_sharing) {
      auto* const shared = aligned_for<typename Source::Shared>(scratch);
      source_.share(team, sites, shared);
      sink_.prefetch(team, indexer_(column, sites.first, 0), sites.count * indexer_.slices);
      const int later = sites.first + sites_to_successor_;
      if (column == 0 && later >= range_.begin && later + sites.count <= range_.end) {
        source_.prefetch(team, later, sites.count);
      }
      team.barrier();
      for_each_point([&](int row, const Point& at) { v = source_.sum_directly(at, shared[row]); });
      if (term_) team.barrier();
    } else {
      for_each_point([&](int /*row*/, const Point& at) { v = source_(at, sink_); });
    }

    if (term_) {
      const StagedSlices<F> staged(scratch, sites_per_team_, indexer_.slices);
      for_each_point([&](int row, const Point& at) { staged.store(row, at.slice, v); });
      term_.apply(team, sites, staged);
      // An idle thread loads a spinor too, or its old one would keep the registers taken.
      const int thread = team.rank();
      const int row = by_slices_.quotient(thread);
      v = staged.load(row < sites.count ? row : 0, thread - row * indexer_.slices);
    }
    Vector norm{};
    for_each_point([&](int /*row*/, const Point& at) { norm = sink_(at, v); });
    return norm;
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void record_norm(const Team& team, const Vector& norm,
                                               int place) const {
    typename F::Real sum = 0;
    simd::unrolled<F::lanes>([&](auto lane) MODQCD_INLINE { sum += simd::lane(norm, lane); });
    team.store_sum(sum, range_.partial_norms[simd::enabled ? place : team.number()]);
  }

  Source source_;
  FinishSink<F> sink_;
  SiteTerm term_;
  FermionIndexer<F> indexer_;
  SweepRange range_;
  int columns_;
  int sites_per_team_;
  int blocks_;
  int scratch_bytes_ = scratch_needed();
  /// From a GPU team's sites to those of the team that starts when it ends.
  int sites_to_successor_ =
      (range_.runs_backwards ? -1 : 1) * (teams_at_once / columns_) * sites_per_team_;
  SmallDivisor by_slices_{indexer_.slices};
  SmallDivisor by_rows_{sites_per_team_};
};

/// Returns how many rows of partial norms it fills.
template <class F, class TermKind, class Source>
int sweep(const char* label, const Source& source, const FermionBlock& out, const Finish& finish,
          const SweepRange& range) {
  using Term = typename TermKind::template In<F>;
  const SiteSweep<F, Source, Term> kernel(source, Term(finish, out.parity()), out, finish, range);
  launch_teams(label, kernel);
  if (out.outgrows_cache()) simd::finish_streaming();
  return kernel.blocks();
}

}  // namespace modqcd::dirac
