#pragma once

// Fields as Kokkos kernels see them, and loops over their sites: see docs/tasks.md.

#include "fields/field_view.hpp"
#include "fields/parallel.hpp"
#include "kernels/colour_matrix.hpp"
#include "kernels/site_batch.hpp"
#include "kernels/su3.hpp"
