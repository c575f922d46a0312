// Times reading and verifying a 24x24x24x48 gauge field in each format from the page cache, beside
// a plain read of the same file into fresh memory. It needs 400 MB in the temporary directory.
#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "base/stopwatch.hpp"
#include "comm/launch/own_program.hpp"
#include "io/fields/file_test.hpp"

namespace modqcd::test {
namespace {

using io::FileFormat;

/// Of several runs, without the time to free what they return.
template <class Run>
double shortest_time(const Run& run) {
  double shortest = 1e9;
  for (int repeat = 0; repeat < 5; ++repeat) {
    const Stopwatch stopwatch;
    const auto kept = run();
    shortest = std::min(shortest, stopwatch.seconds());
  }
  return shortest;
}

auto plain_read(const std::filesystem::path& file) {
  const std::size_t size = file_size(file);
  auto bytes = std::make_unique_for_overwrite<char[]>(size);
  const int descriptor = open(file.c_str(), O_RDONLY);
  const bool is_whole = ::read(descriptor, bytes.get(), size) == static_cast<ssize_t>(size);
  close(descriptor);
  if (!is_whole) throw Error("cannot read " + file.string());
  return bytes;
}

ExitStatus measure(const comm::Communicator& /*world*/) {
  const Lattice lattice{comm::this_rank_alone(), {{24, 24, 24, 48}}};
  const SiteRecords links = records_of(PlainLinks(lattice.extents()), lattice.local_box());
  const ScratchDirectory scratch;
  const auto file = scratch.path() / "field";
  std::puts("format   bits  rows  plain read  read and verify  ratio");
  for (const io::WriteOptions& options : {io::WriteOptions{FileFormat::nersc},
                                          {.format = FileFormat::nersc, .precision = 32, .rows = 2},
                                          {FileFormat::ildg},
                                          {.format = FileFormat::ildg, .precision = 32},
                                          {FileFormat::milc},
                                          {FileFormat::openqcd},
                                          {FileFormat::hdf5}}) {
    io::write_field_file(file, lattice, links, options);
    const double plain = shortest_time([&] { return plain_read(file); });
    const double ours = shortest_time([&] { return io::read_gauge_file(file, lattice); });
    std::printf("%-8s %4d %5d %9.3f s %14.3f s %6.1f\n", io::name_of(options.format).data(),
                io::probe_gauge_file(file).encoding.precision, options.rows, plain, ours,
                ours / plain);
  }
  return ExitStatus::done;
}

}  // namespace
}  // namespace modqcd::test

int main() {
  return modqcd::comm::run_parallel(modqcd::test::measure);
}
