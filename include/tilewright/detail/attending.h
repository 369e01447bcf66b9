// What a host needs that waits for each of its launches and has a console of its own, as Python
// does. Not for use by programs.
#pragma once

#include "tilewright/stream.h"

namespace tw::detail {

/// From now on the stream keeps what its launches print, and one that should be over before anybody
/// loses patience runs on the caller's thread. The stream must be new.
TILEWRIGHT_API void attend(const Stream& stream);

/// Calls `pause` many times a second while it waits. If that throws, the launches are stopped, with
/// their outputs partly written, and the exception is passed on.
TILEWRIGHT_API void synchronize(const Stream& stream, const std::function<void()>& pause);

/// What has been printed since the last call.
TILEWRIGHT_API std::string take_output(const Stream& stream);

/// From now on the main thread calls `check` many times a second while it compiles. If that throws,
/// the compilation is given up, and the exception is passed on.
TILEWRIGHT_API void interrupt_compilations_with(void (*check)());

}  // namespace tw::detail
