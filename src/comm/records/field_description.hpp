#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace modqcd::comm {

/// What a site record means. docs/protocol.md gives the order of each one's numbers.
enum class FieldKind : std::uint8_t {
  user,
  gauge,
  propagator,
  fermion,
  fermion_5d,
  eigenvectors,
  complex
};

/// What a site record is made of. The value is the size in bytes.
enum class Element : std::uint8_t { byte = 1, float32 = 4, float64 = 8 };

/// The type of a field's site records.
struct RecordType {
  FieldKind kind = FieldKind::user;
  Element element = Element::byte;
  std::uint32_t elements = 0;  ///< per site; a complex number is two

  static constexpr RecordType gauge(Element element = Element::float64) {
    return {FieldKind::gauge, element, 4 * 9 * 2};
  }
  static constexpr RecordType propagator(Element element = Element::float64) {
    return {FieldKind::propagator, element, 12 * 12 * 2};
  }
  static constexpr RecordType fermion(Element element = Element::float64) {
    return {FieldKind::fermion, element, 12 * 2};
  }

  [[nodiscard]] constexpr std::size_t bytes() const {
    return std::size_t{elements} * static_cast<std::size_t>(element);
  }
  [[nodiscard]] constexpr RecordType with(Element other) const { return {kind, other, elements}; }

  /// Whether the two types are the same, except perhaps for their precision.
  [[nodiscard]] bool converts_to(const RecordType& other) const;

  /// Throws an Error if the size does not suit the kind.
  void validate() const;

  bool operator==(const RecordType&) const = default;
};

/// "propagator (288 float64 per site)".
std::string describe(const RecordType& type);

/// Describes a field that is sent. The name, metadata and attachment are those of the leader.
struct FieldDescription {
  std::string name;
  RecordType type;
  std::string metadata{};    ///< free-form text, delivered untouched
  std::string attachment{};  ///< a few small results, as any bytes

  bool operator==(const FieldDescription&) const = default;
};

}  // namespace modqcd::comm
