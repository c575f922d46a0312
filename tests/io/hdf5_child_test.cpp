#include "io/hdf5_child.hpp"

#include <gmock/gmock.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "io/result_file.hpp"
#include "io/scratch_directory.hpp"

namespace modqcd::test {
namespace {

/// Like a process that needs a lock whose holder is not there: it uses no processor time.
void sleep_long() {
  sleep(100);
}

class Hdf5Child : public testing::Test {
 protected:
  Hdf5Child() { io::write_result_file(file, {}); }

  ScratchDirectory scratch;
  std::filesystem::path file = scratch.path() / "lat.h5";
};

TEST_F(Hdf5Child, IsReplacedIfItSleeps) {
  const auto read = [&](const io::hdf5::Handle& /*opened*/) {
    if (!create_directory(scratch.path() / "first")) return std::string("a later child");
    sleep_long();
    return std::string("the first child");
  };
  EXPECT_EQ(io::hdf5::read_in_child(file, read, /*patience=*/0), "a later child");
}

TEST_F(Hdf5Child, NeverReturnsIntoItsParentsCode) {
  const auto read = [](const io::hdf5::Handle& /*opened*/) -> std::string { throw 1; };
  EXPECT_THROW(io::hdf5::read_in_child(file, read), io::hdf5::Failure);
}

TEST_F(Hdf5Child, EndsWithItsParent) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const pid_t parent = fork();
  if (parent == 0) {
    io::hdf5::read_in_child(file, [](const io::hdf5::Handle& /*opened*/) {
      kill(getppid(), SIGKILL);
      sleep_long();
      return std::string();
    });
    _exit(1);
  }
  close(ends[1]);
  int status = 0;
  waitpid(parent, &status, 0);
  EXPECT_TRUE(WIFSIGNALED(status));
  // The pipe hangs up when the last process that has inherited it ends.
  constexpr int milliseconds = 30000;
  pollfd hang_up{ends[0], POLLIN, 0};
  EXPECT_EQ(poll(&hang_up, 1, milliseconds), 1);
  close(ends[0]);
}

}  // namespace
}  // namespace modqcd::test
