// The device that launches use, and running the library without the GIL.
#pragma once

#include "bindings.h"
#include "tilewright/stream.h"

namespace tw::python {

struct Place {
  Device device;
  Stream stream{device};
};

/// The device that `set_platform` or else the environment names. Each thread has its own stream, so
/// threads neither wait for each other's launches nor get each other's errors.
Place current_place();

/// Marks a call that may give up the GIL. At exit, Python ends a daemon thread that asks for the
/// GIL by unwinding its stack, which would abort in our frames. So the exit waits for these calls
/// to return or to be in the library, and a daemon thread then sleeps instead of going on.
class Visit {
 public:
  Visit();
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;
  ~Visit();
};

/// While one lives, other Python threads run, and `os.fork` waits. A child would otherwise inherit
/// the locks of a compilation with no thread to release them.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  Visit visit_;
  PyThreadState* state_;
};

}  // namespace tw::python
