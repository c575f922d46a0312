#include "io/fields/encoding.hpp"

#include <algorithm>

#include "io/fields/byte_order.hpp"
#include "io/fields/link_record.hpp"

namespace modqcd::io {
namespace {

constexpr std::size_t two_rows = std::size_t{2} * row_reals;

template <class Real>
void load_reals(const std::byte* stored, std::endian byte_order, std::span<double> reals) {
  for (std::size_t i = 0; i < reals.size(); ++i) {
    reals[i] = load<Real>(stored + i * sizeof(Real), byte_order);
  }
}

template <class Real>
void store_reals(std::span<const double> reals, std::endian byte_order, std::byte* stored) {
  for (std::size_t i = 0; i < reals.size(); ++i) {
    store(stored + i * sizeof(Real), static_cast<Real>(reals[i]), byte_order);
  }
}

template <class Real>
void decode_as(const Encoding& encoding, const std::byte* stored, std::span<double> reals) {
  if (encoding.rows == 3) return load_reals<Real>(stored, encoding.byte_order, reals);
  const std::size_t links = reals.size() / link_reals;
  for (std::size_t link = 0; link < links; ++link) {
    load_reals<Real>(stored + link * two_rows * sizeof(Real), encoding.byte_order,
                     reals.subspan(link * link_reals, two_rows));
  }
  // A pass of its own, as loads of other widths would wait for the stores above.
  for (std::size_t link = 0; link < links; ++link) {
    double* rows = &reals[link * link_reals];
    std::ranges::copy(third_row(rows), rows + two_rows);
  }
}

template <class Real>
void encode_as(const Encoding& encoding, std::span<const double> reals, std::byte* stored) {
  if (encoding.rows == 3) return store_reals<Real>(reals, encoding.byte_order, stored);
  for (std::size_t link = 0; link < reals.size() / link_reals; ++link) {
    store_reals<Real>(reals.subspan(link * link_reals, two_rows), encoding.byte_order,
                      stored + link * two_rows * sizeof(Real));
  }
}

}  // namespace

void Encoding::decode(std::span<const std::byte> stored, std::span<double> reals) const {
  (precision == 64 ? decode_as<double> : decode_as<float>)(*this, stored.data(), reals);
}

void Encoding::encode(std::span<const double> reals, std::span<std::byte> stored) const {
  (precision == 64 ? encode_as<double> : encode_as<float>)(*this, reals, stored.data());
}

}  // namespace modqcd::io
