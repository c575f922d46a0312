#include <memory>

#include "app/commands/bench.hpp"
#include "bench/stream_benchmark.hpp"

namespace modqcd::app {

void add_stream_benchmark(CLI::App& benchmarks, const Commands& commands) {
  const auto benchmark = std::make_shared<bench::StreamBenchmark>();
  CLI::App& parser =
      *benchmarks.add_subcommand("stream", "Time propagators from one group to another");
  add_extents(parser, "--lattice", benchmark->lattice, "The extents; by default 16 16 16 32");
  add_count(parser, "--fields", benchmark->fields, "How many propagators to send");
  parser
      .add_option("--packet-bytes", benchmark->streams.packet_bytes,
                  "The most that a packet carries")
      ->capture_default_str()
      ->transform(integer_from(1));
  parser
      .add_option("--modcolor", benchmark->colour,
                  "The lower of two colours sends; by default the first half of the ranks")
      ->type_name("N")
      ->transform(integer_from(0));
  add_extents(parser, "--geom", benchmark->grid, "The group's process grid; also -geom");
  parser.footer("Example:\n  mpirun -n 2 modqcd bench stream");
  print_figures(parser, commands, [benchmark](const comm::Communicator& world) {
    return bench::run(*benchmark, world);
  });
}

}  // namespace modqcd::app
