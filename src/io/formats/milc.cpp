// MILC's version 5: a header of 96 bytes, and then the links as floats, all in the writer's byte
// order. Versions 1 to 4 have only their own magic number, the extents and two couplings as header.
#include "io/fields/byte_order.hpp"
#include "io/formats/format.hpp"
#include "io/text.hpp"

namespace modqcd::io {
namespace {

constexpr std::int32_t magic_number = 20103, old_magic_number = 59354;
constexpr std::size_t extents_at = 4, order_at = 84, checksum_at = 88, milc_header_bytes = 96;
constexpr std::size_t old_header_bytes = 28;

std::optional<std::endian> byte_order_of(InputFile& file) {
  const std::string start = file.read(0, sizeof magic_number);
  if (start.size() < sizeof magic_number) return {};
  for (const auto order : {std::endian::big, std::endian::little}) {
    const auto number = load<std::int32_t>(start.data(), order);
    if (number == magic_number || number == old_magic_number) return order;
  }
  return {};
}

class Milc : public Format {
 public:
  [[nodiscard]] Abilities abilities() const override {
    return {{".milc"}, {32}, {std::endian::little, std::endian::big}, Checksum::Kind::milc};
  }

  [[nodiscard]] bool recognises(InputFile& file) const override {
    return byte_order_of(file).has_value();
  }

  [[nodiscard]] std::vector<FieldHeader> read_headers(
      InputFile& file, const std::optional<Coordinate>& /*given_lattice*/) const override {
    const std::endian order = byte_order_of(file).value();
    const std::string bytes = file.read(0, milc_header_bytes);
    const bool is_old = load<std::int32_t>(bytes.data(), order) == old_magic_number;
    FieldHeader header{.format = FileFormat::milc,
                       .encoding = {32, order},
                       .data_offset = is_old ? old_header_bytes : milc_header_bytes};
    if (bytes.size() < header.data_offset) {
      refuse(file.path(), "it is truncated within its MILC header");
    }
    if (!is_old) {
      if (load<std::int32_t>(&bytes[order_at], order) != 0) {
        refuse(file.path(), "its MILC header says that the sites are not in their natural order");
      }
      header.checksum = {Checksum::Kind::milc, load<std::uint32_t>(&bytes[checksum_at], order),
                         load<std::uint32_t>(&bytes[checksum_at + 4], order)};
    }
    for (std::size_t mu = 0; mu < dimensions; ++mu) {
      header.lattice[mu] = load<std::int32_t>(&bytes[extents_at + 4 * mu], order);
    }
    check_data_size(file.path(), header, file.size() - header.data_offset);
    return {header};
  }

  std::uint64_t write_frame(const comm::SharedFile& file,
                            const FieldHeader& header) const override {
    const std::endian order = header.encoding.byte_order;
    std::string bytes;
    append(bytes, magic_number, order);
    for (const std::int32_t extent : header.lattice) append(bytes, extent, order);
    bytes += time_stamp();
    bytes.resize(checksum_at);  // zeros: the rest of the time stamp, and "natural order"
    append(bytes, header.checksum.a, order);
    append(bytes, header.checksum.b, order);
    return write_around_sites(file, header, bytes);
  }
};

}  // namespace

const Format& milc_format() {
  static const Milc format;
  return format;
}

}  // namespace modqcd::io
