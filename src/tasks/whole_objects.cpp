#include "tasks/whole_objects.hpp"

#include <array>
#include <complex>
#include <span>
#include <utility>

#include "kernels/distillation/slice_vectors.hpp"

namespace modqcd {
namespace {

using Numbers = std::vector<std::complex<double>>;
using Shape = std::array<int, 2>;

template <class Values>
std::string_view bytes_of(const Values& values) {
  return {reinterpret_cast<const char*>(values.data()), std::span(values).size_bytes()};
}

template <class Values>
void fill(Values& values, std::string_view bytes) {
  bytes.copy(reinterpret_cast<char*>(values.data()), bytes_of(values).size());
}

Numbers numbers_in(std::string_view bytes) {
  Numbers numbers(bytes.size() / sizeof(Numbers::value_type));
  fill(numbers, bytes);
  return numbers;
}

}  // namespace

ObjectType numbers_object(std::string name, std::size_t most_numbers) {
  const auto pack = [](const std::any& object) {
    return std::string(bytes_of(std::any_cast<const Numbers&>(object)));
  };
  const auto unpack = [](std::string_view bytes) { return std::any(numbers_in(bytes)); };
  return {.name = std::move(name),
          .whole = WholeObject{most_numbers * sizeof(Numbers::value_type), pack, unpack}};
}

ObjectType slice_matrices_object(std::string name, int slices, int rows, int columns) {
  const auto pack = [](const std::any& object) {
    const auto& matrices = std::any_cast<const SliceMatrices&>(object);
    std::string bytes(bytes_of(Shape{matrices.rows, matrices.columns}));
    bytes += bytes_of(matrices.entries);
    return bytes;
  };
  const auto unpack = [](std::string_view bytes) {
    Shape shape{};
    fill(shape, bytes);
    SliceMatrices matrices(0, shape[0], shape[1]);
    matrices.entries = numbers_in(bytes.substr(sizeof(Shape)));
    return std::any(std::move(matrices));
  };
  const std::size_t bytes = sizeof(Numbers::value_type) * slices * rows * columns;
  return {.name = std::move(name), .whole = WholeObject{bytes, pack, unpack}};
}

}  // namespace modqcd
