// The device that launches use, and running the library without the GIL.
#pragma once

#include "bindings.h"
#include "tilewright/stream.h"

namespace tw::python {

/// What `set_platform` has said. Empty names leave the choice to the environment.
struct Choice {
  std::string device;
  std::string soc;
  ModelOptions options;
  /// Counts the changes.
  int64_t serial = 0;
};

/// Needs the GIL.
Choice current_choice();

struct Place {
  explicit Place(const Device& chosen);

  Device device;
  Stream stream;
};

/// The device that `set_platform` or else the environment names. Each thread has its own stream, so
/// threads neither wait for each other's launches nor get each other's errors.
/// A launch on arrays that are on a card runs on that card. Throws UsageError if the device is no
/// npu.
Place current_place(std::optional<int> card = {});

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

  /// Takes the GIL for a moment, to let Python handle its signals. Throws what a handler raises.
  void pause(const std::function<void()>& meanwhile = {});

  /// Waits for the stream as `Stream::synchronize` does, but shows on `sys.stdout` what it prints,
  /// and stops it for Ctrl-C.
  void synchronize(const Stream& stream);

 private:
  void release();
  void acquire();

  Visit visit_;
  PyThreadState* state_ = nullptr;
};

}  // namespace tw::python
