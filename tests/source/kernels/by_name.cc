#include <cstdio>

#include "acl/acl.h"
#include "aclrtlaunch_scale.h"

int main() {
  struct {
    int count;
  } tiling{2};
  void* device;
  float host[3];
  aclrtSetDevice(0);
  aclrtMalloc(&device, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
  const int status = ACLRT_LAUNCH_KERNEL(scale)(1, nullptr, device, &tiling, 2.5, 3);
  aclrtSynchronizeDevice();
  aclrtMemcpy(host, sizeof host, device, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
  const int too_few = ACLRT_LAUNCH_KERNEL(scale)(1, nullptr, device);
  std::printf("%d: %g %g %g, then %d\n", status, host[0], host[1], host[2], too_few);
  return aclrtFree(device);
}
