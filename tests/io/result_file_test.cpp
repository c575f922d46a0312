#include "io/result_file.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>

#include "io/hdf5_datasets.hpp"
#include "io/scratch_directory.hpp"

namespace modqcd::test {
namespace {

using Complex = std::complex<double>;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

Datasets sample() {
  return {{"gauge/plaquette", {{}, std::vector{0.59}}},
          {"job/text", {{}, std::vector<std::string>{"# Möbius\n" + std::string(100000, 'x')}}},
          {"pion/correlator",
           {{1, 2, 1, 2},
            std::vector<Complex>{{1, 2}, {3, 4}, {5, 6}, {7, -8e-300}},
            {{"momentum_sign", std::int64_t{-1}}, {"mass", 0.05}, {"time_origin", "source"}}}},
          {"pion/gammas", {{2, 2}, std::vector<std::string>{"g5", "g5", "gtg5", ""}}},
          {"π/positions", {{1, 2}, std::vector<std::int64_t>{-1, std::int64_t{1} << 40}}},
          {"solves/quark", {{0}, std::vector<std::string>{}}},
          {"solves/seconds", {{0}, std::vector<double>{}}}};
}

class ResultFile : public testing::Test {
 protected:
  [[nodiscard]] auto files_in_directory() const {
    return std::distance(std::filesystem::directory_iterator(scratch.path()), {});
  }

  void expect_refusal(const std::string& cause) const {
    EXPECT_THAT([&] { io::read_result_file(file); },
                ThrowsMessage<InputError>(AllOf(HasSubstr(file.string()), HasSubstr(cause))));
  }

  void write_plain_hdf5(const std::string& name, const Dataset& dataset) const {
    const io::hdf5::Handle opened(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
    io::hdf5::write_dataset(opened, name, dataset);
  }

  ScratchDirectory scratch;
  std::filesystem::path file = scratch.path() / "résultat 1.h5";
};

TEST_F(ResultFile, GivesBackWhatItWasGiven) {
  io::write_result_file(file, sample());
  EXPECT_TRUE(io::read_result_file(file) == sample());
  EXPECT_EQ(files_in_directory(), 1);
}

TEST_F(ResultFile, ReplacesAnOlderFileThroughAScratchDirectory) {
  const auto hidden = scratch.path() / ".modqcd";
  create_directory(hidden);
  io::write_result_file(file, sample());
  io::write_result_file(file, {}, hidden);
  EXPECT_TRUE(io::read_result_file(file).empty());
  EXPECT_TRUE(is_empty(hidden));
}

TEST_F(ResultFile, AFailedWriteLeavesTheOlderFileAlone) {
  io::write_result_file(file, {});
  const std::string before = contents(file);

  // To a writer, a limit on the file's size is like a full disk.
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{4096, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  std::string message;
  try {
    io::write_result_file(file, sample());
  } catch (const Error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);

  EXPECT_THAT(message, AllOf(HasSubstr(file.string()), HasSubstr("File too large")));
  EXPECT_EQ(contents(file), before);
  EXPECT_EQ(files_in_directory(), 1);
}

TEST_F(ResultFile, WritesNothingOfBadDatasets) {
  const Datasets misshapen{{"pion", {{3}, std::vector{1.0}}}};
  EXPECT_THAT([&] { io::write_result_file(file, misshapen); },
              ThrowsMessage<Error>(HasSubstr("the shape of pion")));
  EXPECT_EQ(files_in_directory(), 0);
}

TEST_F(ResultFile, RefusesWhatItCannotRead) {
  expect_refusal("No such file");
  write_contents(file, "text");
  expect_refusal("HDF5");
  io::write_result_file(file, sample());
  resize_file(file, file_size(file) / 2);
  expect_refusal("truncated");
  write_plain_hdf5("data", {{}, std::vector{1.0}});
  expect_refusal("not a modqcd result file");
  write_plain_hdf5("job/format_version", {{}, std::vector{io::result_format_version + 1}});
  expect_refusal("reads up to version");
}

}  // namespace
}  // namespace modqcd::test
