#include "input/job_file.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "base/errors.hpp"
#include "input/file_patterns.hpp"
#include "input/toml_reader.hpp"
#include "measurements/built_in.hpp"
#include "measurements/quarks/quark.hpp"

namespace modqcd::input {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string good_job = R"([gauge]
start = "unit"
lattice = [4, 4, 4, 8]
[quark.light]
mass = 0.05
m5 = 1.8
ls = 8
[source.point]
type = "point"
positions = [[0, 0, 0, 0],
             [1, 2, 3, 5]]
[measure.pion]
type = "meson"
source = "point"
quarks = ["light", "light"]
[output]
directory = "results"
)";

Parameter tables(const std::string& text, const std::vector<std::string>& overrides = {}) {
  Parameter root = parse_toml(text, "job.toml");
  for (const std::string& assignment : overrides) apply_override(root, assignment);
  return root;
}

Job lower(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return lower_job(tables(text, overrides), built_in_tasks());
}

struct Slip {
  std::string right;
  std::string wrong;
  std::string message;
};

TEST(JobFile, NamesTheLineAndTheCauseOfEachSlip) {
  const std::vector<Slip> slips{
      {"mass =", "mas =", "job.toml, line 5: unknown key 'quark.light.mas'; did you mean 'mass'?"},
      {"[output]", "[outptu]", "line 16: unknown key 'outptu'; did you mean 'output'?"},
      {"type = \"meson\"", "tpye = \"meson\"",
       "line 13: unknown key 'measure.pion.tpye'; did you mean 'type'?"},
      {"\"meson\"", "\"mesons\"",
       "line 13: measure.pion.type names 'mesons', which is unknown; did you mean 'meson'?"},
      {"m5 = 1.8", "m5 = 1.8\nflavour = 1",
       "line 7: unknown key 'quark.light.flavour'; expected one of: mass, m5"},
      {"ls = 8\n", "", "line 4: quark.light lacks the required key 'ls'"},
      {"0.05", "\"0.05\"", "line 5: quark.light.mass must be a number, not \"0.05\""},
      {"0.05", "nan", "line 5: quark.light.mass must be a finite number"},
      {"0.05", "0.05.1", "job.toml, line 5: "},
      {"0.05", ".05", "write numbers as in 0.5, 5, 5.0 and 1e-8\n    mass = .05"},
      {"0.05", "5.e-2", "write numbers as in"},
      {"0.05", "5d-2", "write numbers as in"},
      {"0.05", "0,05", "a decimal point"},
      {"\"meson\"", "meson", "put text in \"quotes\""},
      {"\"meson\"", "“meson”", "typographic"},
      {"m5 =", "m5\u00A0=", "typographic"},
      {"[4, 4, 4, 8]", "[4 4 4 8]", "put commas"},
      {"ls = 8", "ls = 8\nsolver = { batch = 4,\n}", "must end on the line"},
      {"quark.light", "quark.légère", "names with accents"},
      {"ls = 8",
       "ls = 8 # M\xF6"
       "bius",
       "saved as UTF-8"},
      {"[gauge]", "\xFF\xFE[", "in UTF-16"},
      {"[gauge]\n", "[gauge]\r", "CR alone"},
      {"[gauge]", "\x01", "a job is plain text"},
      {"[gauge]", "<?xml", "Chroma deck"},
      {"results", "C:\\Users", "write a path with '/'"},
      {"results", "out\\new", "line 17: output.directory has a control character"},
      {"results", "~/results", "has '~', which only a shell expands"},
      {"results", "/scratch/$USER/a", "has '$USER'"},
      {"ls = 8", "ls = 8\nb = 1\nc = -1", "line 9: quark.light.c must not be -b"},
      {"ls = 8", "ls = 7", "line 7: quark.light.ls must be even, not 7"},
      {"ls = 8", "ls = 8.5", "must be an integer, not 8.5"},
      {"ls = 8", "ls = 4294967304", "must be from 2 to 128"},
      {"ls = 8", "ls = 8\nb = 1.5", "line 8: quark.light.b is given without the other"},
      {"ls = 8", "ls = 8\nb = [1, 2]\nc = 0", "quark.light.b must be a list of 8, not [1, 2]"},
      {"ls = 8", "ls = 2\nomega = [1, 0]", "quark.light.omega[1] must not be zero"},
      {"ls = 8", "ls = 2\nomega = [[1, 0.1], 1]", "omega[0] lacks its complex conjugate"},
      {"ls = 8", "ls = 2\nomega = [1, 1]\nb = 1", "omega decides b and c"},
      {"ls = 8", "ls = 8\nboundary = [1, 1, 1, 0]", "boundary[3] must be 1 or -1"},
      {"[1, 2, 3, 5]", "[1, 2, 4, 5]",
       "line 11: source.point.positions[1] is [1, 2, 4, 5], outside the 4x4x4x8"},
      {"[1, 2, 3, 5]", "[1, 2, 3]", "line 11: source.point.positions[1] must be a list of 4"},
      {"[4, 4, 4, 8]", "[4, 4, 5, 8]", "line 3: gauge.lattice[2] must be even"},
      {"\"light\"]", "\"lihgt\"]",
       "line 15: measure.pion.quarks[1] names 'lihgt', but there is no [quark.lihgt]; did you mean "
       "'light'?"},
      {"source = \"point\"", "source = \"wall\"", "no [source.wall]; expected one of: point"},
      {"[output]", "gammas = [[\"g5\", \"g4\"]]\n[output]", "gammas[0][1] is 'g4'"},
      {"[output]", "momenta = []\n[output]", "measure.pion.momenta must not be empty"},
      {"measure.pion", "measure.solves", "line 12: measure.solves needs another name"},
      {"measure.pion", "measure.\"a/b\"", "needs another name"},
      {"[quark.light]", "[quark]", "quark.mass must be in a table with a name"},
      {"[output]", "[solver]\ntolerance = 0\n[output]", "solver.tolerance must be greater than 0"},
      {"[output]", "[groups]\nsolve = [-1]\n[output]", "groups.solve[0] must be at least 0"},
      {"start = \"unit\"", "files = [\"absent.*\"]",
       "line 2: gauge.files[0] finds no file 'absent.*'"},
      {"start = \"unit\"", "", "gauge needs either files"}};
  for (const Slip& slip : slips) {
    std::string text = good_job;
    text.replace(text.find(slip.right), slip.right.size(), slip.wrong);
    EXPECT_THAT([&] { lower(text); }, ThrowsMessage<InputError>(HasSubstr(slip.message)));
  }
}

TEST(JobFile, SpellingAndLineEndsDoNotChangeAJob) {
  std::string saved_elsewhere = "\xEF\xBB\xBF";
  for (const char c : good_job) saved_elsewhere += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(lower(saved_elsewhere, {"quark.light.ls=8.0"}).canonical, lower(good_job).canonical);
  EXPECT_NE(lower(good_job, {"quark.light.ls=10"}).canonical, lower(good_job).canonical);
}

TEST(JobFile, LimitsAreNamed) {
  const auto repeated = [](int count, const std::string& text, bool is_numbered = false) {
    std::string all;
    for (int i = 0; i < count; ++i) all += (is_numbered ? std::to_string(i) : "") + text;
    return all;
  };
  const std::vector<std::pair<std::string, std::string>> excesses{
      {repeated(40, "a.") + "a = 1", "nested more than 32 deep"},
      {"[" + repeated(200000, "a.") + "a]", "nested more than 32 deep"},
      {"a = " + repeated(200000, "["), "nested"},
      {"a = [" + repeated(1000001, "0,") + "]", "at most 1000000 values"},
      {repeated(10001, " = 0\n", true), "at most 10000 keys"},
      {repeated(256, "a") + " = 1", "at most 255 bytes"}};
  for (const auto& excess : excesses) {
    EXPECT_THAT([&] { tables(excess.first); }, ThrowsMessage<InputError>(HasSubstr(excess.second)));
  }
}

TEST(JobFile, AQuarksSolverTableOverridesTheCommonOne) {
  const Parameter root = tables(good_job, {"solver={tolerance=1e-9, max_iterations=1e3}",
                                           "quark.light.solver.tolerance=1e-5"});
  const SolverSettings settings = read_quark(root.at("quark").at("light"), root).solver.settings;
  EXPECT_EQ(settings.tolerance, 1e-5);
  EXPECT_EQ(settings.max_iterations, 1000);
}

TEST(Override, TakesTomlOrElsePlainText) {
  for (const std::string directory : {"/tmp/a b=c", "2024", "007", "1e3", "true", "2024-05-01"}) {
    EXPECT_EQ(lower(good_job, {"output.directory=" + directory}).directory, directory);
  }
  EXPECT_EQ(lower(good_job, {"output.directory=\"quoted\""}).directory, "quoted");
  EXPECT_EQ(lower(good_job, {"gauge.lattice=[6, 4, 8, 12]"}).ensemble.lattice,
            (Coordinate{6, 4, 8, 12}));
}

TEST(Override, TakesNumbersAsShellToolsPrintThem) {
  EXPECT_EQ(lower(good_job, {"quark.light.mass=.05", "quark.light.ls=08"}).canonical,
            lower(good_job).canonical);
}

TEST(Override, IsNamedWhenItIsWrong) {
  const auto expect_refusal = [](const std::string& assignment, const std::string& words) {
    EXPECT_THAT([&] { lower(good_job, {assignment}); },
                ThrowsMessage<InputError>(HasSubstr("--set " + assignment + ": " + words)));
  };
  expect_refusal("solver.tolerence=1e-9",
                 "unknown key 'solver.tolerence'; did you mean 'tolerance'?");
  expect_refusal("quark.light.mass=heavy", "quark.light.mass must be a number");
  expect_refusal("quark.light.mass.x=1", "quark.light.mass is not a table");
  expect_refusal("output.directory", "expected KEY=VALUE");
  expect_refusal("=1", "expected KEY=VALUE");
}

TEST(NaturalOrder, ComparesNumbersByValue) {
  const std::vector<std::string> sorted{
      "a.2", "a.010", "a.10", "a.10b", "a.90", "a.100", "a.100000000000000000000", "b.1"};
  std::vector<std::string> names(sorted.rbegin(), sorted.rend());
  std::sort(names.begin(), names.end(), in_natural_order);
  EXPECT_EQ(names, sorted);
}

}  // namespace
}  // namespace modqcd::input
