// Contractions that are sums over the blocks of an all-to-all propagator. A step records one
// block's term as a row of `blocks`, and their sum is the one row of `correlator`.
#pragma once

#include <memory>

#include "measurements/all_to_all/vectors.hpp"

namespace modqcd {

/// How the second quark's way back from the sink x to the source y is computed. The two forms agree
/// for a whole propagator, but not for its low modes alone.
enum class Return {
  direct,    ///< S(y, x)
  reflected  ///< γ5 S(x, y)† γ5, as in a meson from a point
};

/// The mean over all source points of the meson with the `quarks`, `gammas` and `momenta` of
/// `table`. Unlike a meson from one source, it has the sign of the time boundary.
std::unique_ptr<Task> make_all_to_all_meson(const AllToAll& first, const AllToAll& second,
                                            Return way_back, const Parameter& table,
                                            const TaskSetup& setup);

/// Σ_x exp(-i p·x) Tr[ Γ S(x, x) ], with the `insertions` and `momenta` of `table`.
std::unique_ptr<Task> make_all_to_all_loop(const AllToAll& quark, const Parameter& table);

}  // namespace modqcd
