/* The few calls of CANN's lower runtime that kernels' launchers make. */
#pragma once

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): C, with CANN's names */

#include "acl/acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t rtError_t;
typedef void* rtStream_t;

enum { RT_ERROR_NONE = 0 };

ACL_FUNC_VISIBILITY rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes);
ACL_FUNC_VISIBILITY rtError_t rtSetDevice(int32_t device);
ACL_FUNC_VISIBILITY rtError_t rtStreamCreate(rtStream_t* stream, int32_t priority);
ACL_FUNC_VISIBILITY rtError_t rtStreamDestroy(rtStream_t stream);
ACL_FUNC_VISIBILITY rtError_t rtStreamSynchronize(rtStream_t stream);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */
