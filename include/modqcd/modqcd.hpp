#pragma once

// All of the library's C++ interface.

#include "modqcd/field.hpp"
#include "modqcd/session.hpp"
#include "modqcd/solver.hpp"
