#pragma once

#include <functional>
#include <string>

#include "modqcd/field.hpp"
#include "modqcd/modqcd.h"

/// Turns the C interface's types into those of the C++ interface.
namespace modqcd::api {

/// Runs `call`, keeps the message of its exception and returns the status.
int status_of(const std::function<void()>& call);

template <class T>
T& required(T* pointer, const char* name) {
  if (pointer == nullptr) throw Error(std::string(name) + " is a null pointer", MODQCD_BAD_INPUT);
  return *pointer;
}

RecordType from_c(const modqcd_type& type);
Layout from_c(const modqcd_layout* layout);

}  // namespace modqcd::api
