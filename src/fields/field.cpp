#include "fields/field.hpp"

#include "fields/parallel.hpp"

namespace modqcd {

struct Field::Storage {
  Lattice lattice;
  int halo_depth;
  FieldView view;
};

namespace {

FieldView zeros(const Lattice& lattice, int components, int halo_depth) {
  FieldView field{{}, lattice.local_box(), {}};
  Coordinate stored = field.box.extents;
  for (int mu = 0; mu < dimensions; ++mu) {
    field.halo[mu] = lattice.is_split(mu) ? halo_depth : 0;
    stored[mu] += 2 * field.halo[mu];
  }
  field.values = allocate<decltype(field.values)>("a lattice field", volume(stored), components);
  fill_with_zeros(field.values.data(), field.values.span());
  return field;
}

}  // namespace

Field::Field(const Lattice& lattice, int components, int halo_depth)
    : storage_(std::make_shared<Storage>(
          Storage{lattice, halo_depth, zeros(lattice, components, halo_depth)})) {}

const Lattice& Field::lattice() const {
  return storage_->lattice;
}

int Field::components() const {
  return storage_->view.values.extent_int(1);
}

int Field::halo_depth() const {
  return storage_->halo_depth;
}

FieldView view(const Field& field) {
  return field.storage().view;
}

}  // namespace modqcd
