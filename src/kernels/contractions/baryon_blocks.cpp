// A term of an entry is ε_abc (q1^aT A q2^b) q3^c for one column of each of three propagators. The
// diquark in it costs eight times the rest, so terms are grouped by their diquarks.
#include "kernels/contractions/baryon_blocks.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "fields/algebra/colour_matrix.hpp"
#include "kernels/contractions/site_batch.hpp"
#include "kernels/contractions/wick.hpp"

namespace modqcd {
namespace {

/// One pass over the propagators gives this many entries. It bounds the memory of a batch.
constexpr std::size_t entries_per_pass = 256;

using ColourVector = std::array<ComplexDouble, colours>;

struct Term {
  SourceQuark third;
  int third_spin;
  int entry;  ///< counted within its pass
  ComplexDouble weight;
};

/// The terms from `begin` up to `end`, which have one diquark.
struct Group {
  SourceQuark first;
  SourceQuark second;
  int flip;  ///< as in Gamma
  std::array<ComplexDouble, spins> diquark_entries;
  int begin;
  int end;
};

ComplexDouble for_kernels(const std::complex<double>& z) {
  return {z.real(), z.imag()};
}

KOKKOS_FORCEINLINE_FUNCTION int component(SourceQuark source, int sink_spin, int sink_colour) {
  return spin_colours * source + colours * sink_spin + sink_colour;
}

/// R is [1 1; 1 -1]/√2 on the pairs of spins (0, 2) and (1, 3).
void rotate_spins(const FieldView& out, const FieldView& s, int flavour) {
  for_each_site(
      "to_dirac_basis", out, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteEntries quark(s, x);
        const SiteIndex site = out.site(x);
        for (int block = 0; block < spins * spins; ++block) {
          const int sink = block / spins;
          const int source = block % spins;
          const double sink_sign = sink < 2 ? 1 : -1;
          const double source_sign = source < 2 ? 1 : -1;
          const int corner = spins * (sink % 2) + source % 2;
          ColourMatrix sum = quark.matrix(corner);
          sum += source_sign * quark.matrix(corner + 2);
          sum += sink_sign * quark.matrix(corner + 2 * spins);
          sum += sink_sign * source_sign * quark.matrix(corner + 2 * spins + 2);
          MODQCD_UNROLL
          for (int i = 0; i < ColourMatrix::size; ++i) {
            const SourceQuark column = spin_colours * flavour + colours * source + i % colours;
            out(site, component(column, sink, i / colours)) = 0.5 * sum.entries[i];
          }
        }
      });
}

/// The DiracQuarks on one site.
struct SiteColumns {
  const FieldView& quarks;
  SiteIndex site;

  KOKKOS_FORCEINLINE_FUNCTION ColourVector operator()(SourceQuark source, int sink_spin) const {
    const int first = component(source, sink_spin, 0);
    return {quarks(site, first), quarks(site, first + 1), quarks(site, first + 2)};
  }
};

KOKKOS_FORCEINLINE_FUNCTION ColourVector diquark(const SiteColumns& column, const Group& group) {
  ColourVector sum{};
  MODQCD_UNROLL
  for (int spin = 0; spin < spins; ++spin) {
    const ColourVector x = column(group.first, spin);
    const ColourVector y = column(group.second, spin ^ group.flip);
    MODQCD_UNROLL
    for (int c = 0; c < colours; ++c) {
      const int a = (c + 1) % colours;
      const int b = (c + 2) % colours;
      sum[c] += group.diquark_entries[spin] * (x[a] * y[b] - x[b] * y[a]);
    }
  }
  return sum;
}

void set_entries(const SiteBatch& batch, const FieldView& quarks, int entries,
                 const DeviceArray<Group>& groups, const DeviceArray<Term>& terms) {
  for_each_site_part(
      "baryon_blocks", batch, 1, KOKKOS_LAMBDA(int site, int /*part*/) {
        const SiteColumns column{quarks, quarks.site(batch.position(site))};
        for (int entry = 0; entry < entries; ++entry) batch.values(site, entry) = {};
        for (int number = 0; number < groups.extent_int(0); ++number) {
          const Group& group = groups(number);
          const ColourVector pair = diquark(column, group);
          for (int i = group.begin; i < group.end; ++i) {
            const Term& term = terms(i);
            const ColourVector third = column(term.third, term.third_spin);
            batch.values(site, term.entry) +=
                term.weight * (pair[0] * third[0] + pair[1] * third[1] + pair[2] * third[2]);
          }
        }
      });
}

std::vector<Pairing> pairings(const BaryonState::Product& sink,
                              const std::array<SourceQuark, 3>& source) {
  return wick_pairings(sink.flavours, std::array{flavour_of(source[0]), flavour_of(source[1]),
                                                 flavour_of(source[2])});
}

/// The places of the entries, with those side by side that have a diquark in common.
std::vector<int> by_second_quark(std::span<const BaryonState> states,
                                 std::span<const BlockEntry> entries) {
  std::vector<SourceQuark> second;
  for (const BlockEntry& entry : entries) {
    const std::vector<Pairing> all = pairings(states[entry.state].products.front(), entry.quarks);
    second.push_back(all.empty() ? 0 : entry.quarks[all.front().partners[1]]);
  }
  std::vector<int> places(entries.size());
  std::iota(places.begin(), places.end(), 0);
  std::stable_sort(places.begin(), places.end(),
                   [&](int i, int j) { return second[i] < second[j]; });
  return places;
}

}  // namespace

DiracQuarks::DiracQuarks(std::span<const PropagatorField> propagators)
    : Field(propagators.front().lattice(),
            PropagatorField::site_components * static_cast<int>(propagators.size()), 0) {
  for (int flavour = 0; flavour < std::ssize(propagators); ++flavour) {
    rotate_spins(view(*this), view(propagators[flavour]), flavour);
  }
}

struct BaryonBlocks::Pass {
  Pass(std::span<const BaryonState> states, std::span<const BlockEntry> all_entries,
       std::span<const int> chosen)
      : entries(chosen.begin(), chosen.end()) {
    using Diquark = std::tuple<SourceQuark, SourceQuark, int, int, int>;
    std::map<Diquark, std::vector<Term>> by_diquark;
    for (int place = 0; place < std::ssize(entries); ++place) {
      const auto& [state, quarks] = all_entries[entries[place]];
      for (const BaryonState::Product& product : states[state].products) {
        const Gamma& a = product.diquark;
        for (const auto& [sign, partners] : pairings(product, quarks)) {
          by_diquark[{quarks[partners[0]], quarks[partners[1]], a.flip, a.signs, a.power_of_i}]
              .push_back({quarks[partners[2]], product.third_spin, place,
                          for_kernels(static_cast<double>(sign) * product.weight)});
        }
      }
    }
    for (const auto& [key, own_terms] : by_diquark) {
      const auto [first, second, flip, signs, power_of_i] = key;
      Group group{first, second, flip, {}, static_cast<int>(terms.size()), 0};
      for (int spin = 0; spin < spins; ++spin) {
        group.diquark_entries[spin] =
            for_kernels(Gamma{flip, signs, power_of_i}.entry_in_row(spin));
      }
      terms.insert(terms.end(), own_terms.begin(), own_terms.end());
      group.end = static_cast<int>(terms.size());
      groups.push_back(group);
    }
  }

  std::vector<int> entries;  ///< their places among all
  std::vector<Group> groups;
  std::vector<Term> terms;
};

BaryonBlocks::BaryonBlocks(std::span<const BaryonState> states, std::span<const BlockEntry> entries)
    : entries_(entries.size()) {
  const std::vector<int> places = by_second_quark(states, entries);
  for (std::size_t first = 0; first < entries_; first += entries_per_pass) {
    const std::size_t count = std::min(entries_per_pass, entries_ - first);
    passes_.push_back(
        std::make_shared<const Pass>(states, entries, std::span(places).subspan(first, count)));
  }
}

BaryonBlocks::Sums BaryonBlocks::project(const DiracQuarks& quarks,
                                         const Projection& projection) const {
  Sums sums(entries_);
  for (const auto& pass : passes_) {
    const auto groups = to_device("diquarks", pass->groups);
    const auto terms = to_device("block terms", pass->terms);
    const auto count = static_cast<int>(pass->entries.size());
    const auto rows = project_on_momenta(
        quarks.lattice(), projection, count,
        [&](const SiteBatch& batch) { set_entries(batch, view(quarks), count, groups, terms); });
    const auto length = std::ssize(rows) / count;
    for (int i = 0; i < count; ++i) {
      sums[pass->entries[i]].assign(rows.begin() + i * length, rows.begin() + (i + 1) * length);
    }
  }
  return sums;
}

}  // namespace modqcd
