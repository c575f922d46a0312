#include "measurements/quarks/vector_records.hpp"

#include <utility>

#include "base/errors.hpp"
#include "fields/five_dim/fermion_records.hpp"

namespace modqcd {
namespace {

comm::RecordType odd_vectors_record(int vectors, int ls) {
  return vector_record(vectors, FermionField::site_components * ls / 2, comm::Element::float32);
}

}  // namespace

comm::RecordType vector_record(int vectors, int numbers_per_site, comm::Element element) {
  return {comm::FieldKind::eigenvectors, element,
          static_cast<std::uint32_t>(2 * vectors * numbers_per_site)};
}

comm::RecordType file_record(const FermionSpace& space) {
  return vector_record(1, space.numbers_per_site(), comm::Element::float64);
}

io::WriteOptions vector_file_options(const FermionSpace& space) {
  return {.format = io::FileFormat::hdf5, .type = file_record(space), .precision = 32};
}

std::size_t vector_file_bytes(int vectors, SiteIndex sites, int ls) {
  return odd_vectors_record(1, ls).bytes() * sites * vectors;
}

ObjectType odd_vectors_object(std::string name, int vectors, int ls) {
  return {std::move(name), odd_vectors_record(vectors, ls),
          [](const std::any& object) {
            return to_records(std::any_cast<const VectorSet&>(object), RecordPrecision::single);
          },
          [vectors, ls](const Lattice& lattice, const SiteRecords& records) {
            require_even_grid(lattice);
            VectorSet set = single_columns(FermionSpace(lattice, ls).on(Parity::odd), vectors,
                                           SolverPrecision::single);
            copy_from_records(set, records);
            return std::any(std::move(set));
          }};
}

void require_even_grid(const Lattice& lattice) {
  if (lattice.decomposition.is_even()) return;
  throw InputError("a group that holds low modes needs even local extents, which its grid of " +
                   to_string(lattice.decomposition.grid) +
                   " ranks does not give; 'modqcd plan' lists the sizes that fit");
}

}  // namespace modqcd
