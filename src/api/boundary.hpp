#pragma once

#include <exception>
#include <span>
#include <string_view>

#include "comm/failure.hpp"
#include "comm/records/field_description.hpp"
#include "modqcd/field.hpp"

/// Turns the installed types into the project's own, and back.
namespace modqcd::api {

/// Runs `call`, and turns any exception into the Error class of the installed headers.
template <class Call>
auto guarded(Call call) {
  try {
    return call();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    const comm::Failure failure = comm::Failure::from(error);
    throw Error(failure.message, static_cast<int>(failure.status));
  }
}

/// Both throw an InputError for a value that does not exist.
comm::Element internal(Element element);
comm::RecordType internal(const RecordType& type);

/// Throws an InputError if a structure such as "the layout" has set fields of a later release.
void check_unused(std::span<const std::int64_t> reserved, std::string_view structure);

RecordType installed(const comm::RecordType& type);

inline std::span<const std::byte> bytes_of(const ConstBuffer& buffer) {
  return {static_cast<const std::byte*>(buffer.data), buffer.bytes};
}
inline std::span<std::byte> bytes_of(const Buffer& buffer) {
  return {static_cast<std::byte*>(buffer.data), buffer.bytes};
}

}  // namespace modqcd::api
