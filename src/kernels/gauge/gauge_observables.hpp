#pragma once

#include "fields/field.hpp"

/// All are collective, and work on any decomposition.
namespace modqcd {

/// The mean of Re tr / 3 over all plaquettes. The field must have a halo, which this fills.
double plaquette(const GaugeField& links);

/// The mean of Re tr U / 3 over all links.
double link_trace(const GaugeField& links);

/// The largest Frobenius norm of U U† - 1; infinity if any link has a NaN.
double unitarity_deviation(const GaugeField& links);

}  // namespace modqcd
