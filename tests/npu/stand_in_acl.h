// What a test can tell and ask the stand-in for CANN's ACL library.
//
//   STAND_IN_SOC=Ascend910B3           The name that the cards give.
//   STAND_IN_CUBE_CORES=2              As in a slice of a card, with twice as many vector cores.
//   STAND_IN_FAIL="aclrtMalloc 207001" That call always fails with that code.
#pragma once

#define STAND_IN_API extern "C" __attribute__((visibility("default")))

/// Of the calls whose names start so, the one after the next `passes` fails. A kernel's is
/// "launch".
STAND_IN_API void stand_in_fail(const char* call, int passes, int code);
/// The call that has failed, or "" if none has. Then none will.
STAND_IN_API const char* stand_in_take_failure();
/// How many allocations, streams and events there are.
STAND_IN_API int stand_in_live();
/// How often this has been called.
STAND_IN_API int stand_in_calls(const char* call);
/// Makes each synchronisation take this long.
STAND_IN_API void stand_in_delay(int milliseconds);
