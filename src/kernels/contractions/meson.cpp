// With L = γ5 Γsink and R = Γsource γ5, and each matrix's one entry per row, the trace is
//
//   Σ_αβ L(α) R(β) tr( S1[α xor L.flip][β] S2[α][β xor R.flip]† ).
//
// The 16 pairs with the same two flips, a family, share these 16 colour traces. Up to a constant
// they differ only by the signs (-1)^(α·L.signs + β·R.signs), so one Walsh-Hadamard transform of
// the traces gives them all.
#include "kernels/contractions/meson.hpp"

#include <map>

#include "fields/algebra/colour_matrix.hpp"
#include "kernels/contractions/site_batch.hpp"

namespace modqcd {
namespace {

constexpr int family_size = spins * spins;

struct Family {
  int left_flip = 0;
  int right_flip = 0;
  unsigned wanted = 0;  ///< has bit 4 L.signs + R.signs for each member that is needed
  int first_value = 0;  ///< where those go among a site's values, in order
};

/// A pair as a multiple of a member of a family.
struct Member {
  int family;
  int number;
  std::complex<double> factor;
};

Member as_member(const GammaPair& pair) {
  const Gamma left = gamma_5 * pair.sink;
  const Gamma right = pair.source * gamma_5;
  return {spins * left.flip + right.flip, spins * left.signs + right.signs,
          left.entry_in_row(0) * right.entry_in_row(0)};
}

struct MesonPlan {
  std::vector<Family> families;
  std::map<std::pair<int, int>, int> values;  ///< by family and number
};

MesonPlan plan_values(std::span<const GammaPair> pairs) {
  MesonPlan plan;
  for (const GammaPair& pair : pairs) {
    const Member member = as_member(pair);
    plan.values[{member.family, member.number}] = 0;
  }
  int count = 0;
  int current_family = -1;
  for (auto& [key, value] : plan.values) {
    const auto [family, number] = key;
    if (family != current_family)
      plan.families.push_back({family / spins, family % spins, 0, count});
    current_family = family;
    plan.families.back().wanted |= 1U << number;
    value = count++;
  }
  return plan;
}

KOKKOS_FORCEINLINE_FUNCTION void walsh_hadamard(std::array<ComplexDouble, family_size>& z) {
  MODQCD_UNROLL
  for (int stage = 0; stage < 4; ++stage) {
    const int bit = 1 << stage;
    MODQCD_UNROLL
    for (int i = 0; i < family_size; ++i) {
      if ((i & bit) != 0) continue;
      const ComplexDouble difference = z[i] - z[i | bit];
      z[i] += z[i | bit];
      z[i | bit] = difference;
    }
  }
}

void set_traces(const SiteBatch& batch, const FieldView& first, const FieldView& second,
                const DeviceArray<Family>& families) {
  for_each_site_part(
      "meson_traces", batch, families.extent_int(0), KOKKOS_LAMBDA(int site, int part) {
        const Family family = families(part);
        const Coordinate x = batch.position(site);
        const SiteIndex in_first = first.site(x);
        const SiteIndex in_second = second.site(x);

        std::array<ComplexDouble, family_size> traces;
        MODQCD_UNROLL
        for (int block = 0; block < family_size; ++block) {
          traces[block] =
              trace_with_adjoint(load_matrix(first, in_first, block ^ (spins * family.left_flip)),
                                 load_matrix(second, in_second, block ^ family.right_flip));
        }
        walsh_hadamard(traces);

        int value = family.first_value;
        MODQCD_UNROLL
        for (int number = 0; number < family_size; ++number) {
          if ((family.wanted >> number) % 2 == 1) batch.values(site, value++) = traces[number];
        }
      });
}

}  // namespace

std::vector<std::complex<double>> meson_correlators(const PropagatorField& first,
                                                    const PropagatorField& second,
                                                    std::span<const GammaPair> pairs,
                                                    const Projection& projection) {
  const Lattice& lattice = first.lattice();
  if (lattice.decomposition != second.lattice().decomposition) {
    throw Error("the two propagators of a meson must share their lattice and process grid");
  }
  const MesonPlan plan = plan_values(pairs);
  const DeviceArray<Family> families = to_device("gamma pairs", plan.families);
  const auto sums = project_on_momenta(
      lattice, projection, static_cast<int>(plan.values.size()),
      [&](const SiteBatch& batch) { set_traces(batch, view(first), view(second), families); });

  const std::size_t length = projection.momenta.size() * lattice.extents()[time_direction];
  std::vector<std::complex<double>> correlators;
  correlators.reserve(pairs.size() * length);
  for (const GammaPair& pair : pairs) {
    const Member member = as_member(pair);
    const std::size_t start = plan.values.at({member.family, member.number}) * length;
    for (std::size_t i = 0; i < length; ++i) correlators.push_back(member.factor * sums[start + i]);
  }
  return correlators;
}

}  // namespace modqcd
