#include "api/c_boundary.hpp"

#include <array>

#include "api/boundary.hpp"

namespace modqcd::api {
namespace {

static_assert(MODQCD_COMPLEX == static_cast<int>(Kind::complex));
static_assert(MODQCD_ODD_SITES == static_cast<int>(Sites::odd));

thread_local std::string last_error;

Layout box_of(const modqcd_layout& layout) {
  return {std::to_array(layout.lattice), std::to_array(layout.origin),
          std::to_array(layout.extents), static_cast<Sites>(layout.sites)};
}

}  // namespace

int status_of(const std::function<void()>& call) {
  try {
    guarded(call);
    return MODQCD_OK;
  } catch (const Error& error) {
    last_error = error.what();
    return error.status();
  }
}

RecordType from_c(const modqcd_type& type) {
  RecordType own{static_cast<Kind>(type.kind), static_cast<Element>(type.element), type.elements};
  for (const RecordType& fixed : {RecordType::gauge(), RecordType::propagator(),
                                  RecordType::fermion(), RecordType::complex()}) {
    if (own.kind == fixed.kind && own.elements == 0) own.elements = fixed.elements;
  }
  return own;
}

Layout from_c(const modqcd_layout* layout) {
  Layout own = box_of(required(layout, "the layout"));
  if (std::to_array(layout->axes) != Coordinate{}) own.axes = std::to_array(layout->axes);
  own.even_first = layout->even_first != 0;
  own.reserved = std::to_array(layout->reserved);
  // In a layout that was not initialised, `positions` may point anywhere.
  if (layout->positions != nullptr && own.reserved == Reserved{}) {
    own.positions.assign(layout->positions, layout->positions + own.local_sites());
  }
  return own;
}

}  // namespace modqcd::api

const char* modqcd_last_error() {
  return modqcd::api::last_error.c_str();
}

size_t modqcd_local_sites(const modqcd_layout* layout) {
  return layout == nullptr ? 0 : modqcd::api::box_of(*layout).local_sites();
}
