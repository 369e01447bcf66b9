/* The ACL host API, on the model. libtilewright_acl.so implements it. */
#pragma once

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): C, with CANN's names */

#include "acl/acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

ACL_FUNC_VISIBILITY aclError aclInit(const char* config_path);
ACL_FUNC_VISIBILITY aclError aclFinalize(void);
/* Why this thread's last call failed, or null. Reading it clears it. */
ACL_FUNC_VISIBILITY const char* aclGetRecentErrMsg(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */
