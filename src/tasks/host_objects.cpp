#include "tasks/host_objects.hpp"

#include <complex>
#include <utility>

#include "fields/lattice.hpp"

namespace modqcd {

ObjectType numbers_object(std::string name, std::size_t most_numbers) {
  using Numbers = std::vector<std::complex<double>>;
  constexpr std::size_t number_bytes = sizeof(Numbers::value_type);
  const auto pack = [](const std::any& object) {
    const auto& numbers = std::any_cast<const Numbers&>(object);
    return std::string(reinterpret_cast<const char*>(numbers.data()),
                       numbers.size() * number_bytes);
  };
  const auto unpack = [](std::string_view bytes) {
    Numbers numbers(bytes.size() / number_bytes);
    bytes.copy(reinterpret_cast<char*>(numbers.data()), bytes.size());
    return std::any(std::move(numbers));
  };
  return {.name = std::move(name), .whole = WholeObject{most_numbers * number_bytes, pack, unpack}};
}

Box slices_of(int rank, const Lattice& lattice) {
  const auto first_of = [&](SiteIndex r) {
    return static_cast<int>(r * lattice.extents()[time_direction] / lattice.communicator.size());
  };
  return {{0, 0, 0, first_of(rank)}, {1, 1, 1, first_of(rank + 1) - first_of(rank)}};
}

}  // namespace modqcd
