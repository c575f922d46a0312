#pragma once

#include <memory>

#include "base/quark_action.hpp"
#include "fields/field.hpp"
#include "solvers/hermitian_operator.hpp"

namespace modqcd {

enum class OperatorForm {
  even_odd,  ///< M†M on the odd sites, on which the solver iterates
  whole      ///< D†D
};

/// Its vectors are in the order of kernels/dirac/plain_order.hpp. The halo of `links` must be
/// filled. Collective.
std::unique_ptr<HermitianOperator> make_normal_operator(const GaugeField& links,
                                                        const QuarkAction& action,
                                                        OperatorForm form);

/// The complex numbers of a vector, for each site of the lattice.
constexpr int numbers_per_site(int ls, OperatorForm form) {
  return FermionField::site_components * ls / (form == OperatorForm::even_odd ? 2 : 1);
}

/// The back end's memory that such an operator takes on a rank with this many sites.
std::size_t normal_operator_bytes(SiteIndex local_sites, int ls, OperatorForm form);

}  // namespace modqcd
