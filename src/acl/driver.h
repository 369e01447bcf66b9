// The devices that a host program sees, and the verdict on the program.
#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <optional>

#include "acl/acl.h"
#include "acl/memory.h"
#include "acl/order.h"
#include "acl/page_dumper.h"
#include "chip/chip.h"

namespace tw::acl {

/// A call that fails with this code.
struct Refusal {
  aclError code;
  std::string message;
};

struct Stream {
  /// Counted from 1, for messages.
  int number;
  /// What its next task waits for.
  Progress progress;
  double microseconds = 0;
  /// Of a kernel, for the next synchronisation.
  std::optional<Refusal> fault;
};

struct Context {
  int device;
  Stream default_stream;
  std::list<Stream> streams;
};

struct Event {
  /// Empty until it is recorded.
  std::optional<double> microseconds;
  Progress progress;
};

struct Device {
  /// How often `aclrtSetDevice` has been called and not undone.
  int users = 0;
  Context* default_context = nullptr;
};

struct Driver {
  /// Never destroyed.
  static Driver& get();

  // These throw Refusal for a handle that is not, or no longer, valid.
  Device& device(int64_t number);
  Context& context(aclrtContext handle);
  Context& current_context();
  /// Null is the default stream.
  Stream& stream(aclrtStream handle);
  Event& event(aclrtEvent handle);

  Task queue(Stream& stream, std::string name);
  /// The host waits for all that is queued. Throws the Refusal of a kernel that has failed.
  void synchronize(Stream& stream);

  /// Prints it, and makes the program's exit status 1 if it would be 0.
  void report_fault(std::string_view text);

  std::mutex mutex;
  bool is_initialised = false;
  bool is_finalised = false;
  bool has_faults = false;
  int streams_made = 0;
  std::map<int64_t, Device> devices;
  std::list<Context> contexts;
  std::list<Event> events;
  Memory memory;
  PageDumper pages;
  Order order{[this](const std::string& text) { report_fault(text); }};
};

/// TILEWRIGHT_SOC's, else the one that the program's kernels were built for.
const chip::Chip& modelled_chip();
/// TILEWRIGHT_STRICT.
bool is_strict();
/// TILEWRIGHT_ACL_DEVICES, or 1.
int64_t device_count();
/// Throws UsageError unless the variable is unset or a number above 0.
std::optional<int64_t> count_in_environment(const char* name);

aclrtContext& threads_context();
std::string& threads_error();
aclError& threads_last_code();

/// Runs `body(driver)` under the device's lock, and gives the code of its Refusal.
aclError serve(const char* function, const std::function<void(Driver&)>& body);

/// Throws the Refusal for a null argument.
template <class T>
T& required(T* pointer) {
  if (pointer == nullptr) throw Refusal{ACL_ERROR_INVALID_PARAM, "an argument is null"};
  return *pointer;
}

}  // namespace tw::acl
