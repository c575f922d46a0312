#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "base/errors.hpp"

namespace modqcd::comm {

/// An exception in a form that can travel between ranks.
struct Failure {
  ExitStatus status = ExitStatus::failed;
  std::string message;

  static Failure from(const std::exception& error);
  static Failure decode(std::string_view encoded);
  [[nodiscard]] std::string encode() const;

  /// Throws the kind of Error that has this status.
  [[noreturn]] void raise() const;
};

}  // namespace modqcd::comm
