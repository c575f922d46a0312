#include "tasks/registry.hpp"

#include <gmock/gmock.h>

#include "base/errors.hpp"
#include "input/job_file.hpp"
#include "input/toml_reader.hpp"
#include "measurements/built_in.hpp"
#include "schedule/sketch.hpp"

namespace modqcd::test {
namespace {

constexpr int own_steps = 7;

TaskKind own_kind(const std::string& type, TaskKind::Section section = TaskKind::Section::measure) {
  const auto make = [](const Parameter& /*table*/, TaskSetup& /*setup*/) {
    return std::make_unique<SketchTask>(
        TaskDeclaration{.role = Role::contract, .steps = own_steps, .is_measurement = true},
        no_inputs);
  };
  return {section, type, {}, make};
}

/// The steps of a measurement of type "flow" whose table has these keys.
int steps_of_flow(const TaskRegistry& registry, const std::string& keys) {
  const std::string text =
      "gauge = { start = 'unit', lattice = [4, 4, 4, 4] }\noutput.directory = 'results'\n"
      "[measure.m]\ntype = 'flow'\n" +
      keys;
  const Job job = input::lower_job(input::parse_toml(text, "job.toml"), registry);
  return job.tasks[job.tasks.find("m").value()].declaration.steps;
}

TEST(Registry, AUsersKindReplacesABuiltInOneOfItsName) {
  TaskRegistry registry = built_in_tasks();
  registry.add(own_kind("flow"));
  EXPECT_EQ(steps_of_flow(registry, ""), own_steps);
  EXPECT_THROW(steps_of_flow(registry, "step = 0.1\ntimes = [0.1]"), InputError);
}

TEST(Registry, ASourceLeavesAMeasurementOfItsNameAlone) {
  TaskRegistry registry = built_in_tasks();
  registry.add(own_kind("flow", TaskKind::Section::source));
  EXPECT_EQ(steps_of_flow(registry, "step = 0.1\ntimes = [0.1]"), 1);
}

TEST(Registry, RefusesTwoOfAUsersOwnWithOneName) {
  for (const char* type : {"flow", "novel"}) {
    TaskRegistry registry = built_in_tasks();
    registry.add(own_kind(type));
    EXPECT_THAT([&] { registry.add(own_kind(type)); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("two kinds of task")));
  }
}

}  // namespace
}  // namespace modqcd::test
