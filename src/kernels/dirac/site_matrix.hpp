#pragma once

namespace modqcd::dirac {

/// A part of an operator that stays on a 4D site: a SliceMatrix for 5D fermions, or a CloverMatrix
/// for 4D ones.
struct SiteMatrix {
  virtual ~SiteMatrix() = default;
};

}  // namespace modqcd::dirac
