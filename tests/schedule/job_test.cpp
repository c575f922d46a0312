#include "schedule/job.hpp"

#include <gmock/gmock.h>

#include <limits>

#include "base/errors.hpp"
#include "schedule/sketch.hpp"

namespace modqcd::test {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double nan = std::numeric_limits<double>::quiet_NaN();

class CompletingTask : public SketchTask {
 public:
  explicit CompletingTask(Dataset derived)
      : SketchTask({}, no_inputs), derived_(std::move(derived)) {}
  void complete(const std::string& name, Datasets& file) const override {
    file[name + "/mean"] = derived_;
  }

 private:
  Dataset derived_;
};

/// Of a file that an earlier release left with a NaN.
Datasets completed_with(const Dataset& derived) {
  TaskGraph tasks;
  tasks.add("own", std::make_unique<CompletingTask>(derived));
  Datasets file{{"own/stored", {{}, std::vector{nan}}}};
  complete_results(tasks, {"lat.10"}, file);
  return file;
}

TEST(CompleteResults, AddsWhatIsFinite) {
  const Dataset mean{{2}, std::vector{1e308, -0.0}, {{"weight", 0.5}}};
  EXPECT_EQ(completed_with(mean).at("own/mean"), mean);
}

TEST(CompleteResults, RefusesWhatIsNot) {
  const auto expect_failure = [](const Dataset& derived, const std::string& words) {
    EXPECT_THAT([&] { completed_with(derived); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("lat.10 failed: " + words)));
  };
  expect_failure({{2}, std::vector{1.0, -infinity}}, "an infinity in /own/mean");
  expect_failure({{1}, std::vector{std::complex(1.0, nan)}}, "NaN in /own/mean");
  expect_failure({{1}, std::vector{1.0}, {{"weight", nan}}}, "NaN in the attribute 'weight'");
}

}  // namespace
}  // namespace modqcd::test
