#pragma once

#include <stdexcept>
#include <string>

namespace modqcd {

enum class ExitStatus { done = 0, failed = 1, bad_input = 2, stopped_early = 75 };

/// A failure whose message is written for the user. Caught once, in main.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, ExitStatus status = ExitStatus::failed)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

/// A bad command line, job or input file.
class InputError : public Error {
 public:
  explicit InputError(const std::string& message) : Error(message, ExitStatus::bad_input) {}
};

/// A solve met NaN, stagnated or ran out of iterations. Every rank of the group throws it.
class SolveError : public Error {
 public:
  explicit SolveError(const std::string& message) : Error(message) {}
};

/// Work was abandoned on request. Every rank of the group throws it.
class StoppedEarly : public Error {
 public:
  explicit StoppedEarly(const std::string& message) : Error(message, ExitStatus::stopped_early) {}
};

}  // namespace modqcd
