// The library's side of the calls that are built into CANN's compiler. tw/cce.h names them.
#pragma once

#include "tw/call.h"

namespace tw::compat::builtins {

// A pipe is a `pipe_t`.
TILEWRIGHT_COMPAT_API void set_flag(int from, int to, int64_t id, Where where);
TILEWRIGHT_COMPAT_API void wait_flag(int from, int to, int64_t id, Where where);
TILEWRIGHT_COMPAT_API void pipe_barrier(int pipe, Where where);
TILEWRIGHT_COMPAT_API void cross_core_sync(int pipe, uint64_t message, Where where);
TILEWRIGHT_COMPAT_API void wait_flag_dev(int64_t id, Where where);
TILEWRIGHT_COMPAT_API void set_intra_block(int pipe, int64_t id, Where where);
TILEWRIGHT_COMPAT_API void wait_intra_block(int pipe, int64_t id, Where where);
TILEWRIGHT_COMPAT_API void flush_cache(Where where);

TILEWRIGHT_COMPAT_API int64_t block();
TILEWRIGHT_COMPAT_API int64_t block_count();
TILEWRIGHT_COMPAT_API int64_t subblock();
TILEWRIGHT_COMPAT_API int64_t subblock_count();
/// Among the cores of its kind.
TILEWRIGHT_COMPAT_API int64_t core_id();
/// Rises with each call. Model time is not known until the run is over.
TILEWRIGHT_COMPAT_API int64_t ticks();

enum class Atomic : uint8_t { None, Add, Max, Min };

TILEWRIGHT_COMPAT_API void set_atomic(Atomic atomic);
TILEWRIGHT_COMPAT_API void set_atomic_type(ElementType type);
TILEWRIGHT_COMPAT_API void set_mask(uint64_t high, uint64_t low);
TILEWRIGHT_COMPAT_API void set_counts_lanes(bool counts_lanes);
TILEWRIGHT_COMPAT_API uint64_t control();
TILEWRIGHT_COMPAT_API void set_control(uint64_t bits);

}  // namespace tw::compat::builtins
