#include "app/commands/doctor.hpp"

#include <memory>

#include "app/command.hpp"
#include "app/job_arguments.hpp"
#include "app/json_output.hpp"
#include "doctor/examination.hpp"

namespace modqcd::app {

double parse_doctor_time_limit(const std::string& text) {
  const double seconds = parse_duration("--time-limit", text);
  if (seconds >= doctor::Options::fewest_seconds) return seconds;
  throw CLI::ValidationError("--time-limit", "must be at least 0:00:20, not " + text);
}

void add_doctor_command(const Commands& commands) {
  const auto options = std::make_shared<doctor::Options>();
  CLI::App& parser =
      *commands.parser.add_subcommand("doctor", "Check whether a machine and a launch are fit");
  add_launch_options(parser, options->launch);
  parser
      .add_option("--directory", options->directory,
                  "Where jobs will put their results; by default the working directory")
      ->type_name("DIR");
  const auto set_limit = [options](const std::string& text) {
    options->seconds = parse_doctor_time_limit(text);
  };
  parser
      .add_option_function<std::string>("--time-limit", set_limit,
                                        "Give up within this time; by default 0:01:00")
      ->type_name("H:MM:SS");
  add_json_flag(parser, options->as_json);
  parser.footer(
      "Launch it as you would a job:\n"
      "  mpirun -n 1 modqcd doctor -modcolor 0 : -n 2 modqcd doctor -modcolor 1\n"
      "Exit status: 0 fit, perhaps with warnings; 1 not fit; 2 a bad command line.");
  parser.callback([options, commands] {
    commands.action = [examination = std::make_shared<doctor::Examination>(*options)](
                          const comm::Communicator& world) {
      examination->run(world);
      return ExitStatus::done;
    };
  });
}

}  // namespace modqcd::app
