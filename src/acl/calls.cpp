// The functions of acl/acl.h and runtime/rt.h.

#include <cstring>
#include <filesystem>
#include <utility>

#include "acl/driver.h"
#include "runtime/rt.h"
#include "support/text.h"

namespace {

using namespace tw::acl;
using tw::cat;

using tw::model::Use;

Context& add_context(Driver& driver, int device) {
  return driver.contexts.emplace_back(device, Stream{++driver.streams_made});
}

void wait_for(Driver& driver, const Context& context) {
  driver.order.learn(context.default_stream.progress);
  for (const Stream& stream : context.streams) driver.order.learn(stream.progress);
}

void remove_context(Driver& driver, Context& context) {
  wait_for(driver, context);
  if (threads_context() == &context) threads_context() = nullptr;
  driver.contexts.remove_if([&](const Context& each) { return &each == &context; });
}

void allocate(Driver& driver, void** pointer, Side side, size_t bytes, bool has_spare_block) {
  required(pointer);
  if (bytes == 0) throw Refusal{ACL_ERROR_INVALID_PARAM, "the size is 0"};
  const int device = driver.current_context().device;
  const tw::chip::Chip& chip = modelled_chip();
  if (bytes > chip.memory_bytes - driver.memory.bytes_on(device)) {
    throw Refusal{ACL_ERROR_RT_MEMORY_ALLOCATION,
                  cat(chip.name, " has no room for ", bytes, " bytes")};
  }
  constexpr size_t block = tw::chip::block_bytes;
  has_spare_block &= chip.family() != tw::chip::Family::A5;
  *pointer =
      driver.memory.allocate(side, device, bytes, (-bytes % block) + (has_spare_block ? block : 0));
}

void release(Driver& driver, const char* function, Side side, void* pointer) {
  const Allocation* found = driver.memory.find(&required(static_cast<char*>(pointer)));
  if (found != nullptr && found->side == side && found->pages.get() == pointer) {
    const std::span whole(found->pages.get(), found->bytes + found->slack);
    driver.order.release(driver.order.at_once(function), {whole, found->name()});
  }
  driver.memory.free(side, pointer);
}

/// One end of a copy or fill. It throws Misuse if that runs out of an allocation.
class End {
 public:
  End(Driver& driver, const void* pointer, size_t bytes, Use use)
      : span_(const_cast<std::byte*>(&required(static_cast<const std::byte*>(pointer))), bytes),
        use_(use),
        allocation_(driver.memory.find(pointer)),
        name_(allocation_ != nullptr ? allocation_->name() : "") {
    driver.memory.check(pointer, bytes, use == Use::Read ? "reads" : "writes");
  }

  Bytes bytes() const { return {span_, name_}; }
  bool is_pageable() const { return allocation_ == nullptr; }
  bool is_pinned() const { return !is_pageable() && allocation_->side == Side::Host; }
  void touch(Driver& driver, const Task& task) const {
    if (!is_pageable()) driver.order.touch(task, bytes(), use_);
  }

 private:
  std::span<std::byte> span_;
  Use use_;
  const Allocation* allocation_;
  std::string name_;
};

End destination(Driver& driver, void* to, size_t room, size_t bytes) {
  if (to != nullptr && bytes > room) {
    throw Refusal{ACL_ERROR_RT_PARAM_INVALID, cat(bytes, " bytes do not fit a room of ", room)};
  }
  return {driver, to, bytes, Use::Write};
}

/// Without a stream, the host makes the call at once.
Task start(Driver& driver, const char* function, Stream* stream) {
  return stream != nullptr ? driver.queue(*stream, function) : driver.order.at_once(function);
}

void copy(Driver& driver, const char* function, Stream* stream, void* to, size_t room,
          const void* from, size_t bytes) {
  if (bytes == 0) return;
  const End target = destination(driver, to, room, bytes);
  const End source(driver, from, bytes, Use::Read);
  const Task task = start(driver, function, stream);
  source.touch(driver, task);
  target.touch(driver, task);
  // With memory that ACL has not allocated, even a queued copy returns only when it is over.
  const bool is_queued = stream != nullptr && !source.is_pageable() && !target.is_pageable();
  if (is_queued && source.is_pinned()) driver.order.expect_unchanged(task, source.bytes());
  if (is_queued && target.is_pinned()) {
    driver.order.deliver_later(task, target.bytes(), static_cast<const std::byte*>(from));
  } else {
    std::memmove(to, from, bytes);
  }
  if (stream != nullptr && !is_queued) driver.order.learn(stream->progress);
}

void fill(Driver& driver, const char* function, Stream* stream, void* to, size_t room,
          int32_t value, size_t bytes) {
  if (bytes == 0) return;
  destination(driver, to, room, bytes).touch(driver, start(driver, function, stream));
  std::memset(to, value, bytes);
}

/// The model's signals need no memory, so any address will do.
uint64_t sync_word = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): CANN's names

float aclFloat16ToFloat(aclFloat16 value) { return std::bit_cast<tw::f16>(value); }
aclFloat16 aclFloatToFloat16(float value) { return tw::f16(value).bits; }

aclError aclInit(const char* config_path) {
  return serve(__func__, [&](Driver& driver) {
    if (driver.is_initialised) throw Refusal{ACL_ERROR_REPEAT_INITIALIZE, "called twice"};
    std::error_code ignored;
    if (config_path != nullptr && *config_path != '\0' &&
        !std::filesystem::exists(config_path, ignored)) {
      throw Refusal{ACL_ERROR_INVALID_FILE, cat("there is no file ", config_path)};
    }
    modelled_chip();
    driver.is_initialised = true;
    driver.is_finalised = false;
  });
}

aclError aclFinalize() {
  return serve(__func__, [](Driver& driver) {
    if (driver.is_finalised) throw Refusal{ACL_ERROR_REPEAT_FINALIZE, "called twice"};
    driver.is_initialised = false;
    driver.is_finalised = true;
  });
}

const char* aclGetRecentErrMsg() {
  thread_local std::array<char, 4096> text;
  const std::string error = std::exchange(threads_error(), "");
  text[error.copy(text.data(), text.size() - 1)] = '\0';
  return error.empty() ? nullptr : text.data();
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel /*level*/) { return threads_last_code(); }

aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) {
  return std::exchange(threads_last_code(), ACL_SUCCESS);
}

const char* aclrtGetSocName() {
  const char* name = nullptr;
  // The table's names are literals, so each ends in a null.
  serve(__func__, [&](Driver& /*driver*/) { name = modelled_chip().name.data(); });
  return name;
}

aclError aclrtGetRunMode(aclrtRunMode* mode) {
  return serve(__func__, [&](Driver&) { required(mode) = ACL_HOST; });
}

aclError aclrtGetDeviceCount(uint32_t* count) {
  return serve(__func__, [&](Driver&) { required(count) = device_count(); });
}

aclError aclrtSetDevice(int32_t number) {
  return serve(__func__, [&](Driver& driver) {
    Device& device = driver.device(number);
    if (device.users++ == 0) device.default_context = &add_context(driver, number);
    threads_context() = device.default_context;
  });
}

aclError aclrtGetDevice(int32_t* number) {
  return serve(__func__,
               [&](Driver& driver) { required(number) = driver.current_context().device; });
}

aclError aclrtResetDevice(int32_t number) {
  return serve(__func__, [&](Driver& driver) {
    Device& device = driver.device(number);
    if (device.users == 0 || --device.users > 0) return;
    remove_context(driver, *std::exchange(device.default_context, nullptr));
  });
}

aclError aclrtSynchronizeDevice() {
  return serve(__func__, [](Driver& driver) {
    Context& context = driver.current_context();
    for (const Context& each : driver.contexts) {
      if (each.device == context.device) wait_for(driver, each);
    }
    driver.synchronize(context.default_stream);
    for (Stream& stream : context.streams) driver.synchronize(stream);
  });
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t /*milliseconds*/) {
  return aclrtSynchronizeDevice();
}

aclError aclrtGetDeviceInfo(uint32_t number, aclrtDevAttr attribute, int64_t* value) {
  return serve(__func__, [&](Driver& driver) {
    driver.device(number);
    if (attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM) {
      required(value) = modelled_chip().vector_cores;
    } else if (attribute == ACL_DEV_ATTR_AICORE_CORE_NUM ||
               attribute == ACL_DEV_ATTR_CUBE_CORE_NUM) {
      required(value) = modelled_chip().cube_cores;
    } else {
      throw Refusal{ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "the model lacks this attribute"};
    }
  });
}

aclError aclrtGetHardwareSyncAddr(void** address) {
  return serve(__func__, [&](Driver&) { required(address) = &sync_word; });
}

aclError aclrtCreateContext(aclrtContext* context, int32_t number) {
  return serve(__func__, [&](Driver& driver) {
    driver.device(number);
    required(context);
    *context = threads_context() = &add_context(driver, number);
  });
}

aclError aclrtDestroyContext(aclrtContext handle) {
  return serve(__func__, [&](Driver& driver) {
    Context& context = driver.context(&required(static_cast<char*>(handle)));
    if (&context == driver.device(context.device).default_context) {
      throw Refusal{ACL_ERROR_RT_PARAM_INVALID, "the default context goes with aclrtResetDevice"};
    }
    remove_context(driver, context);
  });
}

aclError aclrtSetCurrentContext(aclrtContext handle) {
  return serve(__func__, [&](Driver& driver) {
    threads_context() = &driver.context(&required(static_cast<char*>(handle)));
  });
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  return serve(__func__, [&](Driver& driver) { required(context) = &driver.current_context(); });
}

aclError aclrtCreateStream(aclrtStream* stream) {
  return serve(__func__, [&](Driver& driver) {
    required(stream);
    *stream = &driver.current_context().streams.emplace_back(++driver.streams_made);
  });
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/,
                                     uint32_t /*flags*/) {
  return aclrtCreateStream(stream);
}

aclError aclrtDestroyStream(aclrtStream handle) {
  return serve(__func__, [&](Driver& driver) {
    const Stream& stream = driver.stream(&required(static_cast<char*>(handle)));
    driver.order.learn(stream.progress);
    driver.current_context().streams.remove_if(
        [&](const Stream& each) { return &each == &stream; });
  });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }

aclError aclrtSynchronizeStream(aclrtStream stream) {
  return serve(__func__, [&](Driver& driver) { driver.synchronize(driver.stream(stream)); });
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return serve(__func__, [&](Driver& driver) {
    required(status) = ACL_STREAM_STATUS_COMPLETE;
    driver.order.learn(driver.stream(stream).progress);
  });
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*milliseconds*/) {
  return aclrtSynchronizeStream(stream);
}

aclError aclrtCreateEvent(aclrtEvent* event) {
  return serve(__func__, [&](Driver& driver) {
    required(event);
    driver.current_context();
    *event = &driver.events.emplace_back();
  });
}

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flags*/) {
  return aclrtCreateEvent(event);
}

aclError aclrtDestroyEvent(aclrtEvent handle) {
  return serve(__func__, [&](Driver& driver) {
    const Event& event = driver.event(handle);
    driver.events.remove_if([&](const Event& each) { return &each == &event; });
  });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return serve(__func__, [&](Driver& driver) {
    const Stream& queue = driver.stream(stream);
    driver.event(event) = {queue.microseconds, queue.progress};
  });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return serve(__func__, [&](Driver& driver) {
    driver.stream(stream);
    driver.event(event) = {};
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return serve(__func__, [&](Driver& driver) {
    Stream& waiter = driver.stream(stream);
    const Event& awaited = driver.event(event);
    waiter.microseconds = std::max(waiter.microseconds, awaited.microseconds.value_or(0));
    Order::join(waiter.progress, awaited.progress);
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return serve(__func__, [&](Driver& driver) { driver.order.learn(driver.event(event).progress); });
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t /*milliseconds*/) {
  return aclrtSynchronizeEvent(event);
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return serve(__func__, [&](Driver& driver) {
    required(status) = ACL_EVENT_RECORDED_STATUS_COMPLETE;
    driver.order.learn(driver.event(event).progress);
  });
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  return serve(__func__, [&](Driver& driver) {
    const std::optional<double> first = driver.event(start).microseconds;
    const std::optional<double> last = driver.event(end).microseconds;
    if (!first || !last) {
      throw Refusal{ACL_ERROR_RT_INTERNAL_ERROR, "an event has not been recorded"};
    }
    required(milliseconds) = static_cast<float>((*last - *first) / 1000);
  });
}

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return serve(__func__,
               [&](Driver& driver) { allocate(driver, pointer, Side::Device, bytes, true); });
}

aclError aclrtMallocAlign32(void** pointer, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return serve(__func__,
               [&](Driver& driver) { allocate(driver, pointer, Side::Device, bytes, false); });
}

aclError aclrtMallocHost(void** pointer, size_t bytes) {
  return serve(__func__,
               [&](Driver& driver) { allocate(driver, pointer, Side::Host, bytes, true); });
}

aclError aclrtFree(void* pointer) {
  return serve(__func__,
               [&](Driver& driver) { release(driver, "aclrtFree", Side::Device, pointer); });
}

aclError aclrtFreeHost(void* pointer) {
  return serve(__func__,
               [&](Driver& driver) { release(driver, "aclrtFreeHost", Side::Host, pointer); });
}

aclError aclrtGetMemInfo(aclrtMemAttr /*attribute*/, size_t* free_bytes, size_t* total_bytes) {
  return serve(__func__, [&](Driver& driver) {
    required(total_bytes) = modelled_chip().memory_bytes;
    required(free_bytes) = *total_bytes - driver.memory.bytes_on(driver.current_context().device);
  });
}

aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes,
                     aclrtMemcpyKind /*kind*/) {
  return serve(__func__, [&](Driver& driver) {
    copy(driver, "aclrtMemcpy", nullptr, to, room, from, bytes);
  });
}

aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes,
                          aclrtMemcpyKind /*kind*/, aclrtStream stream) {
  return serve(__func__, [&](Driver& driver) {
    copy(driver, "aclrtMemcpyAsync", &driver.stream(stream), to, room, from, bytes);
  });
}

aclError aclrtMemset(void* to, size_t room, int32_t value, size_t bytes) {
  return serve(__func__, [&](Driver& driver) {
    fill(driver, "aclrtMemset", nullptr, to, room, value, bytes);
  });
}

aclError aclrtMemsetAsync(void* to, size_t room, int32_t value, size_t bytes, aclrtStream stream) {
  return serve(__func__, [&](Driver& driver) {
    fill(driver, "aclrtMemsetAsync", &driver.stream(stream), to, room, value, bytes);
  });
}

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
  return serve(__func__, [&](Driver&) {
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
