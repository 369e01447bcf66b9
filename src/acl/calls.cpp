// The functions of acl/acl.h and runtime/rt.h.

#include <cstring>
#include <filesystem>
#include <utility>

#include "acl/device.h"
#include "runtime/rt.h"
#include "support/text.h"

namespace {

using namespace tw::acl;
using tw::cat;

void check_device(int64_t device) {
  if (device == 0) return;
  throw Refusal{ACL_ERROR_RT_INVALID_DEVICEID, cat("the model has only device 0, not ", device)};
}

void remove_context(Device& device, Context& context) {
  if (threads_context() == &context) threads_context() = nullptr;
  device.contexts.remove_if([&](const Context& each) { return &each == &context; });
}

void allocate(Device& device, void** pointer, Side side, size_t bytes, bool has_spare_block) {
  required(pointer);
  if (bytes == 0) throw Refusal{ACL_ERROR_INVALID_PARAM, "the size is 0"};
  device.current_context();
  const tw::chip::Chip& chip = device.chip();
  if (bytes > chip.memory_bytes - device.memory.device_bytes()) {
    throw Refusal{ACL_ERROR_RT_MEMORY_ALLOCATION,
                  cat(chip.name, " has no room for ", bytes, " bytes")};
  }
  constexpr size_t block = tw::chip::block_bytes;
  has_spare_block &= chip.family() != tw::chip::Family::A5;
  *pointer = device.memory.allocate(side, bytes, (-bytes % block) + (has_spare_block ? block : 0));
}

void release(Device& device, Side side, void* pointer) {
  device.memory.free(side, &required(static_cast<char*>(pointer)));
}

/// Returns false if there is nothing to do.
bool check_write(Device& device, void* to, size_t room, size_t bytes) {
  if (bytes == 0) return false;
  required(static_cast<char*>(to));
  if (bytes > room) {
    throw Refusal{ACL_ERROR_RT_PARAM_INVALID, cat(bytes, " bytes do not fit a room of ", room)};
  }
  device.memory.check(to, bytes, "writes");
  return true;
}

void copy(Device& device, void* to, size_t room, const void* from, size_t bytes) {
  if (!check_write(device, to, room, bytes)) return;
  device.memory.check(&required(static_cast<const char*>(from)), bytes, "reads");
  std::memmove(to, from, bytes);
}

void fill(Device& device, void* to, size_t room, int32_t value, size_t bytes) {
  if (check_write(device, to, room, bytes)) std::memset(to, value, bytes);
}

/// The model's signals need no memory, so any address will do.
uint64_t sync_word = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): CANN's names

float aclFloat16ToFloat(aclFloat16 value) { return std::bit_cast<tw::f16>(value); }
aclFloat16 aclFloatToFloat16(float value) { return tw::f16(value).bits; }

aclError aclInit(const char* config_path) {
  return serve(__func__, [&](Device& device) {
    if (device.is_initialised) throw Refusal{ACL_ERROR_REPEAT_INITIALIZE, "called twice"};
    std::error_code ignored;
    if (config_path != nullptr && *config_path != '\0' &&
        !std::filesystem::exists(config_path, ignored)) {
      throw Refusal{ACL_ERROR_INVALID_FILE, cat("there is no file ", config_path)};
    }
    device.chip();
    device.is_initialised = true;
    device.is_finalised = false;
  });
}

aclError aclFinalize() {
  return serve(__func__, [](Device& device) {
    if (device.is_finalised) throw Refusal{ACL_ERROR_REPEAT_FINALIZE, "called twice"};
    device.is_initialised = false;
    device.is_finalised = true;
  });
}

const char* aclGetRecentErrMsg() {
  thread_local std::array<char, 4096> text;
  const std::string error = std::exchange(threads_error(), "");
  text[error.copy(text.data(), text.size() - 1)] = '\0';
  return error.empty() ? nullptr : text.data();
}

const char* aclrtGetSocName() {
  const char* name = nullptr;
  // The table's names are literals, so each ends in a null.
  serve(__func__, [&](Device& device) { name = device.chip().name.data(); });
  return name;
}

aclError aclrtGetRunMode(aclrtRunMode* mode) {
  return serve(__func__, [&](Device&) { required(mode) = ACL_HOST; });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return serve(__func__, [&](Device&) { required(count) = 1; });
}

aclError aclrtSetDevice(int32_t number) {
  return serve(__func__, [&](Device& device) {
    check_device(number);
    if (device.users++ == 0) device.default_context = &device.contexts.emplace_back();
    threads_context() = device.default_context;
  });
}

aclError aclrtGetDevice(int32_t* number) {
  return serve(__func__, [&](Device& device) {
    device.current_context();
    required(number) = 0;
  });
}

aclError aclrtResetDevice(int32_t number) {
  return serve(__func__, [&](Device& device) {
    check_device(number);
    if (device.users == 0 || --device.users > 0) return;
    remove_context(device, *std::exchange(device.default_context, nullptr));
  });
}

aclError aclrtSynchronizeDevice() {
  return serve(__func__, [](Device& device) {
    Context& context = device.current_context();
    context.default_stream.synchronize();
    for (Stream& stream : context.streams) stream.synchronize();
  });
}

aclError aclrtGetDeviceInfo(uint32_t number, aclrtDevAttr attribute, int64_t* value) {
  return serve(__func__, [&](Device& device) {
    check_device(number);
    if (attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM) {
      required(value) = device.chip().vector_cores;
    } else if (attribute == ACL_DEV_ATTR_AICORE_CORE_NUM ||
               attribute == ACL_DEV_ATTR_CUBE_CORE_NUM) {
      required(value) = device.chip().cube_cores;
    } else {
      throw Refusal{ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the model lacks this attribute"};
    }
  });
}

aclError aclrtGetHardwareSyncAddr(void** address) {
  return serve(__func__, [&](Device&) { required(address) = &sync_word; });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t number) {
  return serve(__func__, [&](Device& device) {
    check_device(number);
    required(context);
    *context = threads_context() = &device.contexts.emplace_back();
  });
}

aclError aclrtDestroyContext(aclrtContext handle) {
  return serve(__func__, [&](Device& device) {
    Context& context = device.context(&required(static_cast<char*>(handle)));
    if (&context == device.default_context) {
      throw Refusal{ACL_ERROR_RT_PARAM_INVALID, "the default context goes with aclrtResetDevice"};
    }
    remove_context(device, context);
  });
}

aclError aclrtSetCurrentContext(aclrtContext handle) {
  return serve(__func__, [&](Device& device) {
    threads_context() = &device.context(&required(static_cast<char*>(handle)));
  });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return serve(__func__, [&](Device& device) { required(context) = &device.current_context(); });
}

aclError aclrtCreateStream(aclrtStream* stream) {
  return serve(__func__, [&](Device& device) {
    required(stream);
    *stream = &device.current_context().streams.emplace_back();
  });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/,
                                     uint32_t /*flags*/) {
  return aclrtCreateStream(stream);
}

aclError aclrtDestroyStream(aclrtStream handle) {
  return serve(__func__, [&](Device& device) {
    const Stream& stream = device.stream(&required(static_cast<char*>(handle)));
    device.current_context().streams.remove_if(
        [&](const Stream& each) { return &each == &stream; });
  });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return serve(__func__, [&](Device& device) { device.stream(stream).synchronize(); });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*milliseconds*/) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  return serve(__func__, [&](Device& device) {
    required(event);
    device.current_context();
    *event = &device.events.emplace_back();
  });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}

aclError aclrtDestroyEvent(aclrtEvent handle) {
  return serve(__func__, [&](Device& device) {
    const Event& event = device.event(handle);
    device.events.remove_if([&](const Event& each) { return &each == &event; });
  });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return serve(__func__, [&](Device& device) {
    device.event(event).microseconds = device.stream(stream).microseconds;
  });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return serve(__func__, [&](Device& device) {
    device.stream(stream);
    device.event(event).microseconds.reset();
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return serve(__func__, [&](Device& device) {
    double& now = device.stream(stream).microseconds;
    now = std::max(now, device.event(event).microseconds.value_or(0));
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return serve(__func__, [&](Device& device) { device.event(event); });
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  return serve(__func__, [&](Device& device) {
    const std::optional<double> first = device.event(start).microseconds;
    const std::optional<double> last = device.event(end).microseconds;
    if (!first || !last) {
      throw Refusal{ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "an event has not been recorded"};
    }
    required(milliseconds) = static_cast<float>((*last - *first) / 1000);
  });
}

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return serve(__func__,
               [&](Device& device) { allocate(device, pointer, Side::Device, bytes, true); });
}

aclError aclrtMallocAlign32(void** pointer, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return serve(__func__,
               [&](Device& device) { allocate(device, pointer, Side::Device, bytes, false); });
}

aclError aclrtMallocHost(void** pointer, size_t bytes) {
  return serve(__func__,
               [&](Device& device) { allocate(device, pointer, Side::Host, bytes, true); });
}

aclError aclrtFree(void* pointer) {
  return serve(__func__, [&](Device& device) { release(device, Side::Device, pointer); });
}

aclError aclrtFreeHost(void* pointer) {
  return serve(__func__, [&](Device& device) { release(device, Side::Host, pointer); });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attribute*/, size_t* free_bytes, size_t* total_bytes) {
  return serve(__func__, [&](Device& device) {
    required(total_bytes) = device.chip().memory_bytes;
    required(free_bytes) = *total_bytes - device.memory.device_bytes();
  });
}

aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes,
                     aclrtMemcpyKind /*kind*/) {
  return serve(__func__, [&](Device& device) { copy(device, to, room, from, bytes); });
}

aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes,
                          aclrtMemcpyKind /*kind*/, aclrtStream stream) {
  return serve(__func__, [&](Device& device) {
    device.stream(stream);
    copy(device, to, room, from, bytes);
  });
}

aclError aclrtMemset(void* to, size_t room, int32_t value, size_t bytes) {
  return serve(__func__, [&](Device& device) { fill(device, to, room, value, bytes); });
}

aclError aclrtMemsetAsync(void* to, size_t room, int32_t value, size_t bytes, aclrtStream stream) {
  return serve(__func__, [&](Device& device) {
    device.stream(stream);
    fill(device, to, room, value, bytes);
  });
}

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
  return serve(__func__, [&](Device&) {
    required(address) = reinterpret_cast<uintptr_t>(&sync_word);
    required(bytes) = sizeof sync_word;
  });
}

rtError_t rtSetDevice(int32_t device) { return aclrtSetDevice(device); }
rtError_t rtStreamCreate(rtStream_t* stream, int32_t /*priority*/) {
  return aclrtCreateStream(stream);
}
rtError_t rtStreamDestroy(rtStream_t stream) { return aclrtDestroyStream(stream); }
rtError_t rtStreamSynchronize(rtStream_t stream) { return aclrtSynchronizeStream(stream); }

// NOLINTEND(readability-identifier-naming)
