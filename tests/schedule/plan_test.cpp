#include "schedule/plan.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "base/errors.hpp"
#include "schedule/memory.hpp"
#include "schedule/sketch.hpp"

namespace modqcd::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// Such as "source light", for each unit.
std::vector<std::string> units_of(const Sketch& sketch) {
  const Plan plan = make_plan(sketch.graph);
  std::vector<std::string> units;
  for (const Plan::Unit& unit : plan.units) {
    std::string names;
    for (const int step : unit.steps) names += " " + sketch.graph[plan.steps[step].task].name;
    units.push_back(names.substr(1));
  }
  std::sort(units.begin(), units.end());
  return units;
}

void expect_refusal(const Sketch& sketch, const std::string& words) {
  EXPECT_THAT([&] { make_plan(sketch.graph); }, ThrowsMessage<InputError>(HasSubstr(words)));
}

TEST(Plan, SolvesEachPropagatorOnceAndOnlyIfItIsRead) {
  Sketch sketch = spectrum(1);
  sketch.add_solve("charm");
  EXPECT_THAT(units_of(sketch),
              ElementsAre("links", "pion kaon", "source light", "source strange"));
}

TEST(Plan, MakesOneBundleForEachSourceAfterThatOfTheLinks) {
  const Plan plan = make_plan(spectrum(3).graph);
  ASSERT_EQ(plan.bundles.size(), 4U);
  EXPECT_TRUE(plan.bundles[0].solves.empty());
  for (int bundle = 1; bundle < 4; ++bundle) {
    EXPECT_EQ(plan.bundles[bundle].solves.size(), 2U);
    EXPECT_EQ(plan.bundles[bundle].meetings.size(), 1U);
    EXPECT_THAT(plan.bundles[bundle].shared_inputs, ElementsAre(plan.steps[0].outputs[0]));
  }
}

TEST(Plan, KeepsASequentialSolveWithItsForwardPropagator) {
  Sketch sketch(1);
  sketch.add_solve("forward");
  sketch.add_field("sink", Role::contract, {"forward"});
  sketch.add_field("backward", Role::solve, {"links", "sink"});
  sketch.add_measurement("charge", Role::contract, {"forward", "backward"});
  EXPECT_THAT(units_of(sketch), ElementsAre("links", "sink charge", "source forward backward"));
}

TEST(Plan, PlansAHundredThousandPropagators) {
  EXPECT_EQ(make_plan(spectrum(50000).graph).units.size(), 150001U);
}

TEST(Plan, RefusesAnInputThatNothingMakes) {
  Sketch sketch(1);
  sketch.add_measurement("pion", Role::contract, {"light"});
  expect_refusal(sketch, "of 'light', which no task makes");
}

TEST(Plan, RefusesACycle) {
  Sketch sketch(1);
  sketch.add_field("hen", Role::solve, {"egg"});
  sketch.add_field("egg", Role::solve, {"hen"});
  sketch.add_measurement("count", Role::contract, {"egg"});
  expect_refusal(sketch, "'egg' needs its own output");
}

TEST(Plan, RefusesToMoveWhatCannotTravel) {
  Sketch sketch(1);
  sketch.add("sums", {.role = Role::solve, .outputs = {ObjectType{"sums"}}}, no_inputs);
  sketch.add_measurement("ward", Role::contract, {"sums"});
  expect_refusal(sketch, "cannot travel");
}

TEST(Plan, RefusesASharedObjectThatWaitsForItsReaders) {
  Sketch sketch(1);
  sketch.add_solve("light");
  sketch.add("modes", {.role = Role::io, .outputs = {Sketch::field()}, .shares_outputs = true},
             Sketch::each({"light"}));
  sketch.add_measurement("pion", Role::contract, {"light", "modes"});
  expect_refusal(sketch, "made from work that waits for it");
}

TEST(Plan, RefusesASequenceThatWouldWaitForOtherWork) {
  Sketch sketch(1);
  sketch.add("mean", {.role = Role::io, .is_measurement = true, .runs_in_sequence = true},
             Sketch::each({"links"}));
  expect_refusal(sketch, "'mean' runs in sequence");
}

TEST(PlanInOrder, HoldsEachObjectUntilItsLastUse) {
  const ObjectType field{"field", {comm::FieldKind::user, comm::Element::byte, 100}};
  Sketch sketch(1);
  sketch.graph = {};
  sketch.add("a", {.outputs = {field}}, no_inputs);
  sketch.add("b", {.outputs = {field, field}}, Sketch::each({"a"}));
  sketch.add("c", {.working_bytes = [](SiteIndex sites) { return 250 * sites; }}, [](int) {
    return std::vector{ObjectName{"b"}, results_of("a")};
  });
  const Plan plan = plan_in_order(sketch.graph);
  EXPECT_THAT(last_uses(plan), ElementsAre(ElementsAre(), ElementsAre(0, 2), ElementsAre(1, 3)));
  EXPECT_EQ(plan.steps[0].results, 3);
  EXPECT_EQ(peak_bytes_in_order(plan, sketch.graph, {2}), 2 * (100 + 250));
}

}  // namespace
}  // namespace modqcd::test
