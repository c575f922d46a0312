#include "measurements/quarks/vector_records.hpp"

#include <algorithm>
#include <utility>

#include "base/errors.hpp"

namespace modqcd {
namespace {

/// Calls copy(share, place in the record) for each site's share of one vector of a set.
template <class Records, class Copy>
void for_each_share(Records& records, comm::Element element, std::size_t which,
                    std::vector<PlainVector::Number>& numbers, const Copy& copy) {
  const auto sites = static_cast<std::size_t>(records.box().sites());
  const std::size_t share = numbers.size() / sites;
  const auto visit = [&](auto all) {
    for (std::size_t site = 0; site < sites; ++site) {
      copy(std::span(numbers).subspan(site * share, share),
           all.subspan(site * (all.size() / sites) + which * share, share));
    }
  };
  if (element == comm::Element::float32) {
    visit(records.template as<std::complex<float>>());
  } else {
    visit(records.template as<std::complex<double>>());
  }
}

}  // namespace

comm::RecordType vector_record(int vectors, int numbers_per_site, comm::Element element) {
  return {comm::FieldKind::eigenvectors, element,
          static_cast<std::uint32_t>(2 * vectors * numbers_per_site)};
}

ObjectType vectors_object(std::string name, int vectors, int numbers_per_site) {
  constexpr auto element = comm::Element::float32;
  return {std::move(name), vector_record(vectors, numbers_per_site, element),
          [](const std::any& object) {
            return records_of(std::any_cast<const VectorSet&>(object), element);
          },
          [vectors](const Lattice& /*lattice*/, const SiteRecords& records) {
            return std::any(vectors_in(records, vectors, element));
          }};
}

SiteRecords records_of(const VectorSet& set, comm::Element element) {
  std::vector<PlainVector::Number> numbers(set.vectors.front().size());
  const auto per_site = static_cast<int>(std::ssize(numbers) / set.box.sites());
  SiteRecords records(
      set.box, vector_record(static_cast<int>(set.vectors.size()), per_site, element).bytes());
  for (std::size_t i = 0; i < set.vectors.size(); ++i) {
    set.vectors[i].numbers().copy_to_host(numbers.data());
    for_each_share(records, element, i, numbers,
                   [](auto share, auto place) { std::ranges::copy(share, place.begin()); });
  }
  return records;
}

VectorSet vectors_in(const SiteRecords& records, int vectors, comm::Element element) {
  std::vector<PlainVector::Number> numbers(records.bytes().size() /
                                           vector_record(vectors, 1, element).bytes());
  VectorSet set{records.box(), make_vectors(vectors, numbers.size())};
  for (int i = 0; i < vectors; ++i) {
    for_each_share(records, element, i, numbers,
                   [](auto share, auto place) { std::ranges::copy(place, share.begin()); });
    set.vectors[i].numbers().copy_from_host(numbers.data());
  }
  return set;
}

void require_even_grid(const Lattice& lattice) {
  if (lattice.decomposition.is_even()) return;
  throw InputError("a group that holds low modes needs even local extents, which its grid of " +
                   to_string(lattice.decomposition.grid) +
                   " ranks does not give; 'modqcd plan' lists the sizes that fit");
}

}  // namespace modqcd
