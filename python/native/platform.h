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

/// While one lives, other Python threads run, and `os.fork` waits. A child would otherwise inherit
/// the locks of a compilation with no thread to release them.
class WithoutGil {
 public:
  WithoutGil();
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  nb::gil_scoped_release release_;
};

}  // namespace tw::python
