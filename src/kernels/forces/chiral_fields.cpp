#include "kernels/forces/chiral_fields.hpp"

#include "fields/parallel.hpp"

namespace modqcd {

void add_chiral_part(Chirality chirality, double factor, const FermionField& in,
                     const FermionField& out, double kept) {
  constexpr int half = spin_colours / 2;
  const int first = chirality == Chirality::plus ? 0 : half;
  const FieldView from = view(in);
  const FieldView to = view(out);
  for_each_site(
      "add_chiral_part", to, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex source = from.site(x);
        const SiteIndex target = to.site(x);
        for (int k = first; k < first + half; ++k) {
          to(target, k) = kept * to(target, k) + factor * from(source, k);
        }
      });
}

double real_inner_product(const FermionField& a, const FermionField& b) {
  const FieldView left = view(a);
  const FieldView right = view(b);
  return a.lattice().communicator.sum(sum_over_sites(
      "real_inner_product", left, KOKKOS_LAMBDA(const Coordinate& x) {
        const SiteIndex in_left = left.site(x);
        const SiteIndex in_right = right.site(x);
        double sum = 0;
        for (int k = 0; k < spin_colours; ++k) {
          sum += (conj(left(in_left, k)) * right(in_right, k)).re;
        }
        return sum;
      }));
}

}  // namespace modqcd
