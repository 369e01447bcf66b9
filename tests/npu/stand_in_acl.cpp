// Stands in for CANN's ACL library. The model's does the work, and this makes it more like a
// card's: calls can fail, and the host crashes if it reads or writes the card's memory itself.

#include "stand_in_acl.h"

#include <dlfcn.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <utility>

#include "acl/acl.h"
#include "runtime/rt.h"

namespace {

struct State {
  std::recursive_mutex mutex;
  std::map<void*, size_t> memory;
  std::set<void*> handles;
  std::map<std::string, int> calls;
  std::string failing_call;
  int passes = -1;
  int code = 0;
  const char* failed = "";
  std::atomic<int> delay = 0;
};

/// Never destroyed, since the destructors of others still call ACL.
State& state() {
  static State& only = *new State;
  return only;
}

thread_local aclError last_injected = ACL_SUCCESS;
thread_local bool has_message = false;

template <class Function>
Function* of_model(const char* name) {
  static void* const library = dlopen(MODEL_ACL, RTLD_NOW | RTLD_LOCAL);
  return reinterpret_cast<Function*>(dlsym(library, name));
}

#define MODEL(name) of_model<decltype(name)>(#name)

/// One call, which has the library to itself.
class Call {
 public:
  explicit Call(const char* name) : lock_(state().mutex) {
    State& all = state();
    ++all.calls[name];
    const char* always = std::getenv("STAND_IN_FAIL");
    if (always != nullptr && std::string_view(always).starts_with(name + std::string(" "))) {
      failure_ = std::stoi(always + std::strlen(name));
    } else if (all.passes >= 0 && std::string_view(name).starts_with(all.failing_call) &&
               all.passes-- == 0) {
      failure_ = all.code;
      all.failed = name;
    }
    if (failure_ == ACL_SUCCESS) return;
    last_injected = failure_;
    has_message = true;
  }

  template <class Work>
  aclError unless_it_fails(Work work) const {
    return failure_ != ACL_SUCCESS ? failure_ : work();
  }
  /// For a wait, and for giving something back: a test must still be able to count what is left.
  aclError having_given(aclError code) const { return failure_ != ACL_SUCCESS ? failure_ : code; }

 private:
  std::scoped_lock<std::recursive_mutex> lock_;
  aclError failure_ = ACL_SUCCESS;
};

void protect(int access) {
  // CANN adds up to two blocks of 32 bytes.
  for (const auto& [start, bytes] : state().memory) mprotect(start, bytes + 63, access);
}

template <class Work>
aclError with_memory(Work work) {
  protect(PROT_READ | PROT_WRITE);
  const aclError code = work();
  protect(PROT_NONE);
  return code;
}

bool is_on_card(const void* pointer) {
  auto after = state().memory.upper_bound(const_cast<void*>(pointer));
  if (after == state().memory.begin()) return false;
  --after;
  return pointer < static_cast<char*>(after->first) + after->second;
}

aclError create(const char* name, void** handle) {
  return Call(name).unless_it_fails([&] {
    const aclError code = of_model<aclError(void**)>(name)(handle);
    if (code == ACL_SUCCESS) state().handles.insert(*handle);
    return code;
  });
}

aclError destroy(const char* name, void* handle) {
  const Call call(name);
  const aclError code = of_model<aclError(void*)>(name)(handle);
  if (code == ACL_SUCCESS) state().handles.erase(handle);
  return call.having_given(code);
}

template <class... Arguments>
aclError pass_on(const char* name, Arguments... arguments) {
  return Call(name).unless_it_fails(
      [&] { return of_model<aclError(Arguments...)>(name)(arguments...); });
}

[[gnu::destructor]] void report_leaks() {
  if (const int live = stand_in_live(); live > 0) std::fprintf(stderr, "leak: %d handles\n", live);
}

}  // namespace

void stand_in_fail(const char* call, int passes, int code) {
  const std::scoped_lock lock(state().mutex);
  state().failing_call = call;
  state().passes = passes;
  state().code = code;
}

const char* stand_in_take_failure() {
  const std::scoped_lock lock(state().mutex);
  state().passes = -1;
  return std::exchange(state().failed, "");
}

int stand_in_live() {
  const std::scoped_lock lock(state().mutex);
  return static_cast<int>(state().memory.size() + state().handles.size());
}

int stand_in_calls(const char* call) {
  const std::scoped_lock lock(state().mutex);
  return state().calls[call];
}

void stand_in_delay(int milliseconds) { state().delay = milliseconds; }

// What <<<>>> calls in the code that `tilewright cc` builds.
namespace tw::compat {

struct Stub;
struct Arguments;

ACL_FUNC_VISIBILITY void launch_stub(const Stub& stub, const Arguments& arguments) {
  const auto run = [&] {
    of_model<decltype(launch_stub)>("_ZN2tw6compat11launch_stubERKNS0_4StubERKNS0_9ArgumentsE")(
        stub, arguments);
    return ACL_SUCCESS;
  };
  Call("launch").unless_it_fails([&] { return with_memory(run); });
}

}  // namespace tw::compat

// NOLINTBEGIN(readability-identifier-naming): CANN's names

aclError aclInit(const char* config_path) { return pass_on(__func__, config_path); }
aclError aclrtGetDeviceCount(uint32_t* count) { return pass_on(__func__, count); }
aclError aclrtSetDevice(int32_t device) { return pass_on(__func__, device); }
aclError aclrtCreateStream(aclrtStream* stream) { return create(__func__, stream); }
aclError aclrtDestroyStream(aclrtStream stream) { return destroy(__func__, stream); }
aclError aclrtCreateEvent(aclrtEvent* event) { return create(__func__, event); }
aclError aclrtDestroyEvent(aclrtEvent event) { return destroy(__func__, event); }

// Every other call has these two around it, so they are neither counted nor made to fail.
aclError aclrtGetCurrentContext(aclrtContext* context) {
  return MODEL(aclrtGetCurrentContext)(context);
}
aclError aclrtSetCurrentContext(aclrtContext context) {
  return MODEL(aclrtSetCurrentContext)(context);
}

const char* aclGetRecentErrMsg() {
  const char* text = MODEL(aclGetRecentErrMsg)();
  return std::exchange(has_message, false) ? "EZ9999: a test has asked for this\n" : text;
}

const char* aclrtGetSocName() {
  const char* name = std::getenv("STAND_IN_SOC");
  return name != nullptr ? name : MODEL(aclrtGetSocName)();
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return pass_on(__func__, event, stream);
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
  return pass_on(__func__, milliseconds, start, end);
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
  std::this_thread::sleep_for(std::chrono::milliseconds(state().delay));
  return Call(__func__).having_given(MODEL(aclrtSynchronizeStream)(stream));
}

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy policy) {
  return Call(__func__).unless_it_fails([&] {
    const aclError code = MODEL(aclrtMalloc)(pointer, bytes, policy);
    if (code != ACL_SUCCESS) return code;
    // A card's new memory holds anything.
    std::memset(*pointer, 0xFF, bytes);
    state().memory[*pointer] = bytes;
    protect(PROT_NONE);
    return code;
  });
}

aclError aclrtFree(void* pointer) {
  const Call call(__func__);
  const aclError code = MODEL(aclrtFree)(pointer);
  if (code == ACL_SUCCESS) state().memory.erase(pointer);
  return call.having_given(code);
}

aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind) {
  return Call(__func__).unless_it_fails([&]() -> aclError {
    const int true_kind = (is_on_card(from) ? 2 : 0) + (is_on_card(to) ? 1 : 0);
    if (kind != true_kind) return ACL_ERROR_INVALID_PARAM;
    return with_memory([&] { return MODEL(aclrtMemcpy)(to, room, from, bytes, kind); });
  });
}

aclError aclrtMemset(void* to, size_t room, int32_t value, size_t bytes) {
  return Call(__func__).unless_it_fails(
      [&] { return with_memory([&] { return MODEL(aclrtMemset)(to, room, value, bytes); }); });
}

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
  return pass_on(__func__, address, bytes);
}

#ifndef OLD_RELEASE

aclError aclrtGetHardwareSyncAddr(void** address) { return pass_on(__func__, address); }

aclError aclrtGetLastError(aclrtLastErrLevel level) {
  const aclError own = MODEL(aclrtGetLastError)(level);
  const aclError injected = std::exchange(last_injected, ACL_SUCCESS);
  return injected != ACL_SUCCESS ? injected : own;
}

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
  const char* cores = std::getenv("STAND_IN_CUBE_CORES");
  if (cores == nullptr) return pass_on(__func__, device, attribute, value);
  *value = std::stoll(cores) * (attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? 2 : 1);
  return ACL_SUCCESS;
}

#endif

// NOLINTEND(readability-identifier-naming)
