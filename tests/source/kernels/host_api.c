/* The codes are written as numbers, from CANN's reference, so that the header is checked too. */
#include <stdio.h>
#include <string.h>

#include "acl/acl.h"

#define EXPECT(value, call) \
  if ((call) != (value)) printf("line %d: %s\n", __LINE__, #call)

int main(void) {
  aclrtContext context;
  aclrtStream stream;
  aclrtEvent start, end;
  void *device, *host;
  int64_t cores;
  float milliseconds;

  EXPECT(0, aclInit(NULL));
  EXPECT(100002, aclInit(NULL));
  EXPECT(107002, aclrtCreateStream(&stream));
  EXPECT(0, strncmp(aclGetRecentErrMsg(), "EZ9999", 6));
  EXPECT(NULL, aclGetRecentErrMsg());
  EXPECT(107001, aclrtSetDevice(1));
  EXPECT(0, aclrtSetDevice(0));
  EXPECT(0, aclrtGetDeviceInfo(0, (aclrtDevAttr)201, &cores));
  EXPECT(48, cores);

  EXPECT(0, aclrtCreateStream(&stream));
  EXPECT(0, aclrtCreateContext(&context, 0));
  EXPECT(107003, aclrtSynchronizeStream(stream));
  EXPECT(0, aclrtDestroyContext(context));
  EXPECT(107002, aclrtSynchronizeDevice());
  EXPECT(0, aclrtSetDevice(0));
  EXPECT(0, aclrtResetDevice(0));
  EXPECT(0, aclrtSynchronizeStream(stream));

  EXPECT(100000, aclrtMalloc(&device, 0, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT(207001, aclrtMalloc(&device, (size_t)1 << 40, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT(100000, aclrtFree(NULL));
  EXPECT(0, aclrtMalloc(&device, 10, ACL_MEM_MALLOC_HUGE_FIRST));
  EXPECT(0, (size_t)device % 64);
  EXPECT(0, aclrtMallocHost(&host, 10));
  EXPECT(0, aclrtMemsetAsync(device, 10, 'a', 9, stream));
  EXPECT(107000, aclrtMemcpy(host, 9, device, 10, ACL_MEMCPY_DEVICE_TO_HOST));
  EXPECT(0, aclrtMemcpyAsync(host, 10, device, 9, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  EXPECT(0, aclrtSynchronizeStream(stream));
  EXPECT(0, memcmp(host, "aaaaaaaaa", 9));

  EXPECT(0, aclrtCreateEvent(&start));
  EXPECT(0, aclrtCreateEventExWithFlag(&end, ACL_EVENT_TIME_LINE));
  EXPECT(0, aclrtRecordEvent(start, stream));
  EXPECT(507000, aclrtEventElapsedTime(&milliseconds, start, end));
  EXPECT(507000, aclrtGetLastError(ACL_RT_THREAD_LEVEL));
  EXPECT(0, aclrtGetLastError(ACL_RT_THREAD_LEVEL));
  EXPECT(0, aclrtRecordEvent(end, NULL));
  EXPECT(0, aclrtEventElapsedTime(&milliseconds, start, end));
  EXPECT(0, aclrtDestroyEvent(start));
  EXPECT(107000, aclrtSynchronizeEvent(start));
  EXPECT(0x3e00, aclFloatToFloat16(1.5F));
  EXPECT(-2, aclFloat16ToFloat(0xc000));

  EXPECT(0, aclrtFree(device));
  EXPECT(0, aclrtFreeHost(host));
  EXPECT(0, aclrtDestroyStream(stream));
  EXPECT(0, aclrtResetDevice(0));
  EXPECT(107002, aclrtSynchronizeDevice());
  EXPECT(0, aclFinalize());
  EXPECT(100037, aclFinalize());
  puts("done");
  return 0;
}
