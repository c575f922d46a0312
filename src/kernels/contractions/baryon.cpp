// det(X, Y, Z) = Σ_cf cross(X, Y)^cf Z^cf, and a cross costs four times the sum. So the terms are
// grouped by two blocks that they have in common.
#include "kernels/contractions/baryon.hpp"

#include <algorithm>

#include "fields/algebra/colour_matrix.hpp"
#include "kernels/contractions/site_batch.hpp"

namespace modqcd {
namespace {

constexpr int flavour_blocks = spins * spins;
constexpr int all_blocks = 3 * flavour_blocks;

struct Term {
  int third;
  std::array<ComplexDouble, baryon_channels> weights;
};

/// The terms from `begin` up to `end`.
struct Group {
  int first;
  int second;
  int begin;
  int end;
};

struct Tables {
  std::vector<Group> groups;
  std::vector<Term> terms;

  void start_group(int first, int second) {
    const auto size = static_cast<int>(terms.size());
    groups.push_back({first, second, size, size});
  }

  void add_term(int third, const BaryonTerms::mapped_type& weights) {
    terms.push_back({third, {}});
    for (int i = 0; i < baryon_channels; ++i) {
      terms.back().weights[i] = {weights[i].real(), weights[i].imag()};
    }
    ++groups.back().end;
  }
};

/// The two blocks beside the one at `place`, as one number.
int other_two(const std::array<int, 3>& blocks, int place) {
  return blocks[place == 0 ? 1 : 0] * all_blocks + blocks[place == 2 ? 1 : 2];
}

/// Groups the terms greedily: each group takes the pair of blocks that most remaining terms share.
Tables grouped(BaryonTerms terms) {
  Tables tables;
  while (!terms.empty()) {
    std::vector<int> uses(std::size_t{all_blocks} * all_blocks);
    for (const auto& term : terms) {
      for (int place = 0; place < 3; ++place) ++uses[other_two(term.first, place)];
    }
    const auto pair = static_cast<int>(std::max_element(uses.begin(), uses.end()) - uses.begin());
    tables.start_group(pair / all_blocks, pair % all_blocks);
    for (auto term = terms.begin(); term != terms.end();) {
      int place = 0;
      while (place < 3 && other_two(term->first, place) != pair) ++place;
      if (place < 3) tables.add_term(term->first[place], term->second);
      term = place < 3 ? terms.erase(term) : std::next(term);
    }
  }
  return tables;
}

/// Has each term once for each of its blocks of that flavour, with that block as the third.
Tables differentiated(const BaryonTerms& terms, int flavour) {
  std::multimap<int, std::pair<int, BaryonTerms::mapped_type>> by_pair;
  for (const auto& term : terms) {
    for (int place = 0; place < 3; ++place) {
      if (term.first[place] / flavour_blocks != flavour) continue;
      by_pair.insert({other_two(term.first, place), {term.first[place], term.second}});
    }
  }
  Tables tables;
  int current = -1;
  for (const auto& entry : by_pair) {
    if (entry.first != current)
      tables.start_group(entry.first / all_blocks, entry.first % all_blocks);
    current = entry.first;
    tables.add_term(entry.second.first, entry.second.second);
  }
  return tables;
}

/// The propagators on one site. Choosing by `?:` keeps a GPU from putting the three in memory.
class SiteQuarks {
 public:
  KOKKOS_FORCEINLINE_FUNCTION SiteQuarks(const std::array<FieldView, 3>& quarks,
                                         const Coordinate& x)
      : first_(quarks[0], x), second_(quarks[1], x), third_(quarks[2], x) {}

  KOKKOS_FORCEINLINE_FUNCTION ColourMatrix operator[](int block) const {
    const int flavour = block / flavour_blocks;
    const SiteEntries quark = flavour == 0 ? first_ : (flavour == 1 ? second_ : third_);
    return quark.matrix(block % flavour_blocks);
  }

 private:
  SiteEntries first_;
  SiteEntries second_;
  SiteEntries third_;
};

std::array<FieldView, 3> views(std::span<const PropagatorField> quarks) {
  const auto of = [&](std::size_t flavour) {
    return view(quarks[std::min(flavour, quarks.size() - 1)]);
  };
  return {of(0), of(1), of(2)};
}

/// ε_abc ε_def X^ad Y^be, as the entry (c, f).
KOKKOS_FORCEINLINE_FUNCTION ColourMatrix cross(const ColourMatrix& x, const ColourMatrix& y) {
  ColourMatrix result;
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) {
    const int a = (i / colours + 1) % colours;
    const int b = (i / colours + 2) % colours;
    const int d = (i + 1) % colours;
    const int e = (i + 2) % colours;
    result.entries[i] =
        x(a, d) * y(b, e) + x(b, e) * y(a, d) - x(a, e) * y(b, d) - x(b, d) * y(a, e);
  }
  return result;
}

KOKKOS_FORCEINLINE_FUNCTION ColourMatrix conjugate(ColourMatrix m) {
  MODQCD_UNROLL
  for (int i = 0; i < ColourMatrix::size; ++i) m.entries[i] = conj(m.entries[i]);
  return m;
}

struct DeviceTables {
  explicit DeviceTables(const Tables& tables)
      : groups(to_device("baryon groups", tables.groups)),
        terms(to_device("baryon terms", tables.terms)) {}

  DeviceArray<Group> groups;
  DeviceArray<Term> terms;
};

void set_channels(const SiteBatch& batch, const std::array<FieldView, 3>& fields,
                  const DeviceTables& tables) {
  for_each_site_part(
      "baryon_terms", batch, 1, KOKKOS_LAMBDA(int site, int /*part*/) {
        const SiteQuarks quarks(fields, batch.position(site));
        std::array<ComplexDouble, baryon_channels> sums{};
        for (int number = 0; number < tables.groups.extent_int(0); ++number) {
          const Group group = tables.groups(number);
          const ColourMatrix diquark = conjugate(cross(quarks[group.first], quarks[group.second]));
          for (int i = group.begin; i < group.end; ++i) {
            const Term& term = tables.terms(i);
            const ComplexDouble determinant = trace_with_adjoint(quarks[term.third], diquark);
            MODQCD_UNROLL
            for (int k = 0; k < baryon_channels; ++k) sums[k] += term.weights[k] * determinant;
          }
        }
        MODQCD_UNROLL
        for (int k = 0; k < baryon_channels; ++k) batch.values(site, k) = sums[k];
      });
}

}  // namespace

std::vector<std::complex<double>> baryon_correlators(std::span<const PropagatorField> quarks,
                                                     const BaryonTerms& terms,
                                                     const Projection& projection) {
  const DeviceTables tables(grouped(terms));
  return project_on_momenta(
      quarks.front().lattice(), projection, baryon_channels,
      [&](const SiteBatch& batch) { set_channels(batch, views(quarks), tables); });
}

PropagatorField baryon_derivative_adjoint(std::span<const PropagatorField> quarks,
                                          const BaryonTerms& terms, int flavour, int slice) {
  const DeviceTables tables(differentiated(terms, flavour));
  const std::array<FieldView, 3> fields = views(quarks);
  PropagatorField result(quarks.front().lattice());
  const FieldView out = view(result);
  for_each_site(
      "baryon_derivative", out, KOKKOS_LAMBDA(const Coordinate& x) {
        if (out.box.origin[time_direction] + x[time_direction] != slice) return;
        const SiteQuarks here(fields, x);
        const SiteIndex site = out.site(x);
        for (int number = 0; number < tables.groups.extent_int(0); ++number) {
          const Group group = tables.groups(number);
          const ColourMatrix diquark = cross(here[group.first], here[group.second]);
          for (int i = group.begin; i < group.end; ++i) {
            const Term& term = tables.terms(i);
            const int block = term.third % flavour_blocks;
            ColourMatrix sum = load_matrix(out, site, block);
            sum += conjugate(term.weights[0] * diquark);
            store_matrix(out, site, block, sum);
          }
        }
      });
  return result;
}

}  // namespace modqcd
