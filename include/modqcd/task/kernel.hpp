#pragma once

// Fields as Kokkos kernels see them, and loops over their sites: see docs/tasks.md.

#include "fields/algebra/colour_matrix.hpp"
#include "fields/algebra/su3.hpp"
#include "fields/field_view.hpp"
#include "fields/parallel.hpp"
#include "kernels/contractions/site_batch.hpp"
