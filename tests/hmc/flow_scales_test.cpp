#include "base/flow_scales.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

namespace modqcd {
namespace {

constexpr double step = 0.01;

/// t²E = 0.1 t², so that t d(t²E)/dt = 0.2 t².
std::vector<double> constant_energy(double last_time) {
  return std::vector(std::lround(last_time / step) + 1, 0.1);
}

TEST(FlowScales, AreThoseOfAKnownCurve) {
  EXPECT_NEAR(flow_scale_t0(constant_energy(2), step).value(), std::sqrt(3), 1e-5);
  EXPECT_NEAR(flow_scale_w0(constant_energy(2), step).value(), std::pow(1.5, 0.25), 1e-5);
}

TEST(FlowScales, AreAbsentUntilTheFlowReachesThem) {
  EXPECT_FALSE(flow_scale_t0(constant_energy(1.7), step));
  EXPECT_TRUE(flow_scale_w0(constant_energy(1.7), step));
  EXPECT_FALSE(flow_scale_w0(constant_energy(1.2), step));
  EXPECT_FALSE(flow_scale_w0(constant_energy(0), step));
}

}  // namespace
}  // namespace modqcd
