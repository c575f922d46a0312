#pragma once

#include <cstdint>
#include <optional>

#include "base/geometry.hpp"
#include "io/checksum.hpp"
#include "io/link_encoding.hpp"

namespace modqcd::io {

enum class GaugeFormat { nersc };

/// What a gauge file says about itself, in the same terms for every format.
struct GaugeHeader {
  GaugeFormat format = GaugeFormat::nersc;
  Coordinate lattice{};
  LinkEncoding encoding;
  std::uint64_t data_offset = 0;  ///< of the first site, in bytes
  std::optional<Checksum> checksum;
  std::optional<double> plaquette;
  std::optional<double> link_trace;
};

}  // namespace modqcd::io
