// A job, from its text to its plan.

#include <algorithm>

#include "base/errors.hpp"
#include "fuzz/fuzz_support.hpp"
#include "fuzz/text_mutator.hpp"
#include "input/job_file.hpp"
#include "input/toml_reader.hpp"
#include "measurements/built_in.hpp"

namespace modqcd::fuzz {
namespace {

/// Whether any text could name a file outside the working directory.
bool has_path(const Parameter& value) {
  if (value.is_text()) return value.text().find('/') != std::string::npos;
  if (value.is_table()) return std::ranges::any_of(value.entries(), has_path);
  return value.is_list() && std::ranges::any_of(value.items(), has_path);
}

}  // namespace

void try_input(std::string_view input) {
  static const TaskRegistry tasks = built_in_tasks();
  const InScratchFolder here;
  try {
    Parameter job = input::parse_toml(std::string(input), "job.toml");
    if (has_path(Parameter(job))) {  // as in the example jobs, which are the seeds
      input::apply_override(job, "gauge={start='unit', lattice=[8, 8, 8, 16]}");
      input::apply_override(job, "output.directory=results");
    }
    if (!has_path(Parameter(job))) input::lower_job(job, tasks);
  } catch (const InputError&) {
    // the only way to refuse a job
  }
}

}  // namespace modqcd::fuzz
