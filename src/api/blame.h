// Points the runtime's errors at the user's call.
#pragma once

#include "tilewright/error.h"

namespace tw::api {

/// Runs the function. A UsageError that names no place gets this one.
template <class Function>
auto blaming(const std::source_location& where, Function function) {
  try {
    return function();
  } catch (const UsageError& error) {
    if (!error.location().file.empty()) throw;
    throw UsageError(error.message(), Location::from(where));
  }
}

}  // namespace tw::api
