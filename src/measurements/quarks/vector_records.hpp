#pragma once

#include <string>
#include <vector>

#include "fields/five_dim/plain_vector.hpp"
#include "fields/lattice.hpp"
#include "tasks/task.hpp"

/// 5D vectors in streams and files. Each site's record has an equal share of every vector. So two
/// neighbours in x split between them the numbers of the one that is odd.
namespace modqcd {

struct VectorSet {
  Box box;  ///< this rank's
  std::vector<PlainVector> vectors;
};

comm::RecordType vector_record(int vectors, int numbers_per_site, comm::Element element);

/// A VectorSet of this many.
ObjectType vectors_object(std::string name, int vectors, int numbers_per_site);

SiteRecords records_of(const VectorSet& set, comm::Element element);
VectorSet vectors_in(const SiteRecords& records, int vectors, comm::Element element);

/// Throws an InputError if a group's process grid does not suit the Dirac operator.
void require_even_grid(const Lattice& lattice);

}  // namespace modqcd
