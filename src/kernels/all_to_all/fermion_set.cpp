#include "kernels/all_to_all/fermion_set.hpp"

#include "fields/back_end/runtime.hpp"
#include "fields/columns.hpp"

namespace modqcd {

PropagatorField FermionSet::propagator_from(int first) const {
  const PropagatorField propagator(lattice());
  const FermionField field(lattice());
  for (int column = 0; column < FermionField::site_components && first + column < size();
       ++column) {
    load(first + column, field);
    store_column(propagator, column, field);
  }
  return propagator;
}

int local_slices(const Lattice& lattice) {
  const Box box = lattice.local_box();
  return box.sites() > 0 ? box.extents[time_direction] : 0;
}

void add_outer_product(double factor, const FermionSet& v, const FermionSet& w,
                       const FermionSet& in, const FermionSet& out) {
  using Number = std::complex<double>;
  const int slices = local_slices(v.lattice());
  SliceMatrices overlaps(1, w.size(), in.size());
  const auto buffer = DeviceBuffer::copy_of<Number>("overlaps", overlaps.entries);
  const blas::Matrix<double> weights{buffer.data<Number>(), w.size(), in.size()};
  for (int t = 0; t < slices; ++t) {
    blas::multiply(blas::Left::adjoint, w.fermions(t), in.fermions(t), 1.0, weights);
  }
  buffer.copy_to_host(overlaps.entries.data());
  overlaps.sum_over(v.lattice().communicator);
  for (Number& overlap : overlaps.entries) overlap *= factor;
  buffer.copy_from_host(overlaps.entries.data());
  for (int t = 0; t < slices; ++t) {
    blas::multiply(blas::Left::plain, v.fermions(t), weights, 1.0, out.fermions(t));
  }
  wait_for_kernels();  // before the weights are freed
}

}  // namespace modqcd
