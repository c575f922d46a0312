#pragma once

// How a host code describes its fields to the library. C++17.

#include <array>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace modqcd::api {

/// What every call throws. Unless it is about one rank's memory, all ranks of the group throw it.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, int status = 1)
      : std::runtime_error(message), status_(status) {}

  /// As the program's exit status: 2 for bad input, else 1.
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

/// In the order x, y, z, t.
using Coordinate = std::array<int, 4>;

/// Room for the members that later releases add, so that no structure changes size. Leave it zero.
using Reserved = std::array<std::int64_t, 8>;

enum class Kind { user, gauge, propagator, fermion, fermion_5d, eigenvectors, complex };

/// The value is the size in bytes.
enum class Element { byte = 1, float32 = 4, float64 = 8 };

/// What a field has on each site. A complex number is two elements, the real part first.
struct RecordType {
  Kind kind = Kind::user;
  Element element = Element::float64;
  int elements = 0;

  /// [direction][row][column]
  static constexpr RecordType gauge(Element element = Element::float64) {
    return {Kind::gauge, element, 72};
  }
  /// [sink spin][source spin][sink colour][source colour]
  static constexpr RecordType propagator(Element element = Element::float64) {
    return {Kind::propagator, element, 288};
  }
  /// [spin][colour]
  static constexpr RecordType fermion(Element element = Element::float64) {
    return {Kind::fermion, element, 24};
  }
  /// [slice][spin][colour]
  static constexpr RecordType fermion_5d(int ls, Element element = Element::float64) {
    return {Kind::fermion_5d, element, 24 * ls};
  }
  /// [vector], then the record of one vector
  static constexpr RecordType eigenvectors(int count, const RecordType& each) {
    return {Kind::eigenvectors, each.element, count * each.elements};
  }
  static constexpr RecordType complex(Element element = Element::float64) {
    return {Kind::complex, element, 2};
  }
  static constexpr RecordType user(int elements, Element element = Element::byte) {
    return {Kind::user, element, elements};
  }

  [[nodiscard]] constexpr std::size_t bytes() const {
    return static_cast<std::size_t>(elements) * static_cast<std::size_t>(element);
  }
};

/// The sites on which a field lives. Even means that the global x + y + z + t is even.
enum class Sites { all, even, odd };

/// Which sites this rank holds, and in which order. The boxes of a group's ranks must cover the
/// lattice once; they may be unequal or empty.
struct Layout {
  Coordinate lattice{};
  Coordinate origin{};   ///< of this rank's box
  Coordinate extents{};  ///< of this rank's box
  Sites sites = Sites::all;

  /// The directions, from the one that runs fastest to the slowest.
  Coordinate axes{0, 1, 2, 3};
  /// Whether all even sites come before all odd ones.
  bool even_first = false;
  /// Set this for any other order, instead of `axes` and `even_first`. It lists the place of each
  /// site's record, for this rank's sites with x running fastest.
  std::vector<std::int64_t> positions{};
  Reserved reserved{};

  /// How many records this rank holds.
  [[nodiscard]] std::size_t local_sites() const;
};

/// The host's memory for one rank's records: a vector, an array, or a pointer and a size.
template <class Void>
struct BasicBuffer {
  BasicBuffer(Void* start, std::size_t size_in_bytes) : data(start), bytes(size_in_bytes) {}

  template <class Container, class = decltype(std::declval<Container&>().data())>
  // NOLINTNEXTLINE(google-explicit-constructor,bugprone-forwarding-reference-overload)
  BasicBuffer(Container&& numbers)
      : data(numbers.data()), bytes(numbers.size() * sizeof(*numbers.data())) {}

  Void* data;
  std::size_t bytes;
};

using Buffer = BasicBuffer<void>;
using ConstBuffer = BasicBuffer<const void>;

}  // namespace modqcd::api
