#include "comm/failure.hpp"

#include <new>

namespace modqcd::comm {

Failure Failure::from(const std::exception& error) {
  if (const auto* own = dynamic_cast<const Error*>(&error)) return {own->status(), own->what()};
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
    return {ExitStatus::failed, "out of memory"};
  }
  return {ExitStatus::failed, error.what()};
}

Failure Failure::decode(std::string_view encoded) {
  return {static_cast<ExitStatus>(encoded.at(0)), std::string(encoded.substr(1))};
}

std::string Failure::encode() const {
  return static_cast<char>(status) + message;
}

void Failure::raise() const {
  if (status == ExitStatus::bad_input) throw InputError(message);
  if (status == ExitStatus::stopped_early) throw StoppedEarly(message);
  throw Error(message, status);
}

}  // namespace modqcd::comm
