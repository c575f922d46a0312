#include "io/link_encoding.hpp"

#include <algorithm>

#include "io/byte_order.hpp"
#include "io/su3.hpp"

namespace modqcd::io {
namespace {

template <class Real, int rows>
void decode(const std::byte* stored, std::endian byte_order, std::span<double> links) {
  for (double* link = links.data(); link != links.data() + links.size(); link += link_reals) {
    for (int i = 0; i < rows * row_reals; ++i, stored += sizeof(Real)) {
      link[i] = load<Real>(stored, byte_order);
    }
    if constexpr (rows == 2) std::ranges::copy(third_row(link), link + 2 * row_reals);
  }
}

}  // namespace

void decode_links(const LinkEncoding& encoding, std::span<const std::byte> stored,
                  std::span<double> links) {
  const bool full = encoding.rows == 3;
  const auto decoder = encoding.precision == 64 ? (full ? decode<double, 3> : decode<double, 2>)
                                                : (full ? decode<float, 3> : decode<float, 2>);
  decoder(stored.data(), encoding.byte_order, links);
}

}  // namespace modqcd::io
