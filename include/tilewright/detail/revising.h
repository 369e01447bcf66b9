// What a front end that walks source code needs beside recording.h. It learns what a loop or branch
// carries only from recording the body, so it must be able to go back. Not for use by programs.
#pragma once

#include "tilewright/kernel.h"

namespace tw::detail::record {

/// Records a kernel whose tensors have the declared ranks. What nothing uses is dropped, also if a
/// loop or branch carries it.
TILEWRIGHT_API AnyKernel kernel(std::string_view name, const Location& location,
                                std::span<const Parameter> declared,
                                const std::function<void(Handles)>& body);

/// The most that `begin_loop` takes.
TILEWRIGHT_API int max_buffers();

/// Sets the place of the calls that follow with an empty `Where`.
TILEWRIGHT_API void set_location(const Location& location);

/// What findings and emitted code call the value, unless it has a name already.
TILEWRIGHT_API void set_name(Handle value, std::string_view name, Where where);

TILEWRIGHT_API ElementType element(Handle value, Where where);

/// Names the present state of the recording.
TILEWRIGHT_API size_t checkpoint(Where where);
/// Undoes all that was recorded since the checkpoint. It stays valid, and later ones do not.
TILEWRIGHT_API void roll_back(size_t checkpoint, Where where);

/// Goes back from the second arm of a branch to the end of the first, whose results `begin_else`
/// then gives anew. Both arms keep their operations.
TILEWRIGHT_API void resume_then(Where where);

}  // namespace tw::detail::record
