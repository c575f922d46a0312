#pragma once

#include "fields/five_dim/format.hpp"

namespace modqcd {

/// Counts the spinors of a field: [column][site][slice].
using SpinorIndex = std::uint32_t;

/// On a GPU this many consecutive spinors are interleaved in chunks of 16 bytes, so that
/// neighbouring threads read whole cache lines. On a CPU each spinor is contiguous.
inline constexpr int interleaved = simd::enabled ? 1 : 8;

/// What a GPU thread moves with one instruction.
template <class T>
struct alignas(16) Chunk {
  static constexpr int size = 16 / sizeof(T);
  T value[size];
};

/// A FermionBlock of one parity as a kernel sees it. With a narrowed format, `lane` is the first
/// lane to use.
template <class F>
class FermionView {
  using Word = typename F::Word;
  using Words = typename F::Words;
  using Vector = typename F::Vector;
  static constexpr int word_count = F::words_for(spin_colours);
  static constexpr int chunk_size = Chunk<Word>::size;

 public:
  using Encoded = typename F::template Encoded<spin_colours>;

  /// Stands for no field.
  FermionView() = default;

  /// A field that is written and not read again soon should `bypass_cache`.
  explicit FermionView(const FermionBlock& field, bool bypass_cache = false)
      : words_(field.words().data<Word>()),
        scales_(field.scales().data<typename F::Real>()),
        bypass_cache_(bypass_cache) {}

  KOKKOS_FORCEINLINE_FUNCTION explicit operator bool() const { return words_ != nullptr; }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION bool bypasses_cache() const { return bypass_cache_; }

  /// The spinor as stored, for F::unscaled and F::scale. A GPU thread loads it all at once; a CPU
  /// has too few registers, and reads each word where it is used.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION auto fetch(SpinorIndex index, int lane = 0) const {
    if constexpr (simd::enabled) {
      InPlace stored{{first_word(index, lane)}, {}};
      if constexpr (F::is_fixed_point) stored.scale = scale(index, lane);
      return stored;
    } else {
      Encoded stored;
      simd::unrolled<word_count / chunk_size>([&](auto k) {
        const Chunk<Word> chunk = first_chunk(index)[k * interleaved];
        simd::unrolled<chunk_size>(
            [&](auto i) { stored.word[k * chunk_size + i] = chunk.value[i]; });
      });
      if constexpr (F::is_fixed_point) stored.scale = scale(index, lane);
      return stored;
    }
  }

  /// For a CPU: copies a stored spinor with lane l taken from lane l xor `swap` < Swaps.
  template <int Swaps = F::stored_lanes>
  void copy_swapped(SpinorIndex index, int swap, Encoded& copy) const {
    const auto stored = fetch(index);
    simd::unrolled<Swaps>([&](auto mask) MODQCD_INLINE {
      constexpr int lanes = decltype(mask)::value;
      if (swap != lanes) return;
      simd::unrolled<word_count>([&](auto k) MODQCD_INLINE {
        copy.word[k] = simd::swap_lanes<lanes>(Words{stored.word[k]});
      });
      if constexpr (F::is_fixed_point) copy.scale = simd::swap_lanes<lanes>(stored.scale);
    });
  }

  /// For a CPU: what fetch() would give if that copy were in the field.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION static auto fetch_copy(Encoded& copy) {
    InPlace stored{{reinterpret_cast<Word*>(copy.word)}, {}};
    if constexpr (F::is_fixed_point) stored.scale = copy.scale;
    return stored;
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Spinor<Vector> load(SpinorIndex index,
                                                                int lane = 0) const {
    auto stored = fetch(index, lane);
    Spinor<Vector> spinor;
    simd::unrolled<spin_colours>(
        [&](auto i) { spinor[i] = F::scale(stored) * F::unscaled(stored, i); });
    return spinor;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(SpinorIndex index, const Spinor<Vector>& spinor,
                                         int lane = 0) const {
    Encoded encoded = F::encode(spinor);
    store_encoded(index, encoded, lane);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store_encoded(SpinorIndex index, const Encoded& encoded,
                                                 int lane = 0) const {
    if constexpr (F::is_fixed_point) scale(index, lane) = encoded.scale;
    if constexpr (simd::enabled) {
      const Strided target{first_word(index, lane)};
      if (bypass_cache_) {
        simd::unrolled<word_count>([&](auto k) { simd::stream(target[k], encoded.word[k]); });
      } else {
        simd::unrolled<word_count>([&](auto k) { target[k] = encoded.word[k]; });
      }
    } else {
      simd::unrolled<word_count / chunk_size>([&](auto k) {
        Chunk<Word> chunk;
        simd::unrolled<chunk_size>(
            [&](auto i) { chunk.value[i] = encoded.word[k * chunk_size + i]; });
        first_chunk(index)[k * interleaved] = chunk;
      });
    }
  }

  /// A spinor that a CPU will read soon, or none.
  struct Upcoming {
    const Word* words = nullptr;
    const Vector* scale = nullptr;

    /// Asks the cache for share `Share` of `Shares` of it.
    template <int Share = 0, int Shares = 1>
    KOKKOS_FORCEINLINE_FUNCTION void prefetch() const {
      if constexpr (simd::enabled) {
        if (words == nullptr) return;
        if (F::is_fixed_point && Share == 0) simd::prefetch(scale);
        constexpr int line = 64 / sizeof(Word);
        constexpr int lines = word_count * F::stored_lanes / line;
        constexpr int first = lines * Share / Shares;
        simd::unrolled<lines*(Share + 1) / Shares - first>(
            [&](auto k) MODQCD_INLINE { simd::prefetch(words + (first + k) * line); });
      }
    }
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Upcoming upcoming(SpinorIndex index) const {
    if (words_ == nullptr) return {};
    return {first_word(index, 0), F::is_fixed_point ? &scale(index, 0) : nullptr};
  }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch(SpinorIndex index) const { upcoming(index).prefetch(); }

 private:
  struct Strided {
    Word* first;
    KOKKOS_FORCEINLINE_FUNCTION Words& operator[](int k) const {
      return *reinterpret_cast<Words*>(first + k * F::stored_lanes);
    }
  };
  struct InPlace {
    Strided word;
    Vector scale;
  };

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Word* first_word(SpinorIndex index, int lane) const {
    return words_ + std::size_t{index} * (word_count * F::stored_lanes) + lane;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Chunk<Word>* first_chunk(SpinorIndex index) const {
    return reinterpret_cast<Chunk<Word>*>(words_) +
           std::size_t{index / interleaved} * (interleaved * word_count / chunk_size) +
           index % interleaved;
  }
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Vector& scale(SpinorIndex index, int lane) const {
    return *reinterpret_cast<Vector*>(scales_ + std::size_t{index} * F::stored_lanes + lane);
  }

  Word* words_ = nullptr;
  typename F::Real* scales_ = nullptr;
  bool bypass_cache_ = false;
};

/// A PerColumn in the arithmetic of one format.
template <class F>
class ColumnFactors {
 public:
  ColumnFactors() = default;
  explicit ColumnFactors(const PerColumn& values) {
    for (int i = 0; i < max_batch; ++i) values_[i] = static_cast<typename F::Real>(values[i]);
  }

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION typename F::Vector of(int column) const {
    return simd::generate<typename F::Vector>([&](int) { return values_[column]; });
  }

 private:
  typename F::Real values_[max_batch]{};
};

/// Finds a spinor in the blocks of one space and format.
template <class F>
struct FermionIndexer {
  int sites;
  int slices;  ///< in one part
  bool is_4d;
  /// Those in a vector. Only a 4D fermion has more than `folds`.
  int seats_abreast;

  explicit FermionIndexer(const FermionSpace& space)
      : sites(space.board().sites()),
        slices(space.slices(F::precision)),
        is_4d(space.is_4d()),
        seats_abreast(std::min<int>(space.board().folds(), F::stored_lanes)) {}

  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION SpinorIndex operator()(int column, int site,
                                                                   int slice) const {
    return (static_cast<SpinorIndex>(column) * sites + site) * slices + slice;
  }

  struct Place {
    SpinorIndex index;
    int lane;
  };
  /// Where slice s of the whole fifth dimension is, at one of the Checkerboard's seats.
  [[nodiscard]] KOKKOS_FORCEINLINE_FUNCTION Place find(int column, int seat, int s) const {
    if (simd::enabled && is_4d) {
      return {(*this)(column, 0, seat / seats_abreast), seat % seats_abreast};
    }
    const int part = F::parts == 1 ? 0 : s / slices;
    return {(*this)(column, seat / folds, s - part * slices), part * folds + seat % folds};
  }
};

}  // namespace modqcd
