// CANN's ACL library, opened at run time so that one build serves machines with and without it.
//
// The signatures and constants are those of our own acl/acl.h, which the model implements.
#pragma once

#include <sys/types.h>

#include <string_view>

#include "acl/acl.h"
#include "runtime/rt.h"

namespace tw::npu {

class Acl {
 public:
  /// Calling it checks the result, and throws UsageError or KernelError.
  template <class Signature>
  struct Call {
    const char* name;
    Signature* function;

    template <class... Arguments>
    void operator()(Arguments... arguments) const {
      get().check(name, function(arguments...));
    }
    explicit operator bool() const { return function != nullptr; }
  };

  /// Opens and initialises it once. It is never finalised, since others in the process may use it.
  /// Throws UsageError, also in a child of the process that has opened it.
  static const Acl& get();

  void check(std::string_view call, aclError code) const;

 private:
  Acl();

  enum class Need : uint8_t { Always, IfThere };
  void* find(const char* name, Need need) const;
  template <class Signature>
  Call<Signature> bind(const char* name, Need need = Need::Always) const {
    return {name, reinterpret_cast<Signature*>(find(name, need))};
  }

  void* library_;
  pid_t owner_;

 public:
#define TW_ACL_CALL(member, name, ...) \
  const Call<decltype(name)> member = bind<decltype(name)>(#name __VA_OPT__(, ) __VA_ARGS__)
  TW_ACL_CALL(init, aclInit);
  TW_ACL_CALL(recent_message, aclGetRecentErrMsg);
  TW_ACL_CALL(soc_name, aclrtGetSocName);
  TW_ACL_CALL(count_devices, aclrtGetDeviceCount);
  TW_ACL_CALL(set_device, aclrtSetDevice);
  TW_ACL_CALL(get_context, aclrtGetCurrentContext);
  TW_ACL_CALL(set_context, aclrtSetCurrentContext);
  TW_ACL_CALL(create_stream, aclrtCreateStream);
  TW_ACL_CALL(destroy_stream, aclrtDestroyStream);
  TW_ACL_CALL(synchronize_stream, aclrtSynchronizeStream);
  TW_ACL_CALL(create_event, aclrtCreateEvent);
  TW_ACL_CALL(destroy_event, aclrtDestroyEvent);
  TW_ACL_CALL(record_event, aclrtRecordEvent);
  TW_ACL_CALL(elapsed_time, aclrtEventElapsedTime);
  TW_ACL_CALL(allocate, aclrtMalloc);
  TW_ACL_CALL(free, aclrtFree);
  TW_ACL_CALL(copy, aclrtMemcpy);
  TW_ACL_CALL(fill, aclrtMemset);
  // Older releases lack these.
  TW_ACL_CALL(device_info, aclrtGetDeviceInfo, Need::IfThere);
  TW_ACL_CALL(take_last_error, aclrtGetLastError, Need::IfThere);
  TW_ACL_CALL(sync_address, aclrtGetHardwareSyncAddr, Need::IfThere);
  TW_ACL_CALL(old_sync_address, rtGetC2cCtrlAddr, Need::IfThere);
#undef TW_ACL_CALL
};

}  // namespace tw::npu
