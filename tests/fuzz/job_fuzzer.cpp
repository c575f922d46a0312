// A job, from its text to its plan.

#include <algorithm>
#include <array>
#include <random>

#include "base/errors.hpp"
#include "fuzz/fuzz_support.hpp"
#include "input/job_file.hpp"
#include "input/toml_reader.hpp"
#include "tasks/kinds/built_in.hpp"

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
  const std::filesystem::path start = std::filesystem::current_path();
  current_path(scratch_folder());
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
  current_path(start);
}

}  // namespace modqcd::fuzz

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

/// Most changes of bytes only break the TOML, so this mostly puts an extreme value for a number.
extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  constexpr std::array values{"0",   "-1", "1",  "3",    "64",         "1e308",       "1e-308",
                              "nan", "[]", "{}", "true", "2147483647", "-2147483648", "[1, 2]"};
  constexpr const char* digits = "0123456789";
  std::minstd_rand random(seed);
  std::string text(reinterpret_cast<const char*>(data), size);
  const std::size_t digit = text.find_first_of(digits, random() % (size + 1));
  if (digit == std::string::npos || random() % 4 == 0) return LLVMFuzzerMutate(data, size, room);
  const std::size_t start = text.find_last_not_of("0123456789.e-", digit) + 1;
  const std::size_t end = text.find_first_not_of("0123456789.e-", digit);
  text.replace(start, end - start, values.at(random() % values.size()));
  return text.copy(reinterpret_cast<char*>(data), room);
}
// NOLINTEND(readability-identifier-naming)
