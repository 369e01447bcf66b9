// The one device that a host program sees, and the verdict on the program.
//
// Work is done at the call that queues it. A stream keeps only its model time and its error.
#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <optional>

#include "acl/acl.h"
#include "acl/memory.h"
#include "chip/chip.h"

namespace tw::acl {

/// A call that fails with this code.
struct Refusal {
  aclError code;
  std::string message;
};

struct Stream {
  double microseconds = 0;
  /// Of a kernel, for the next synchronisation.
  std::optional<Refusal> fault;

  void synchronize();
};

struct Context {
  Stream default_stream;
  std::list<Stream> streams;
};

struct Event {
  /// Empty until it is recorded.
  std::optional<double> microseconds;
};

struct Device {
  /// Never destroyed.
  static Device& get();

  /// TILEWRIGHT_SOC's, else the one that the program's kernels were built for.
  const chip::Chip& chip() const;

  // These throw Refusal for a handle that is not, or no longer, valid.
  Context& context(aclrtContext handle);
  Context& current_context();
  /// Null is the default stream.
  Stream& stream(aclrtStream handle);
  Event& event(aclrtEvent handle);

  /// Prints it, and makes the program's exit status 1 if it would be 0.
  void report_fault(std::string_view text);

  std::mutex mutex;
  bool is_initialised = false;
  bool is_finalised = false;
  bool has_faults = false;
  std::string soc_of_kernels;
  /// How often `aclrtSetDevice` has been called and not undone.
  int users = 0;
  Context* default_context = nullptr;
  std::list<Context> contexts;
  std::list<Event> events;
  Memory memory;
};

/// TILEWRIGHT_STRICT.
bool is_strict();

aclrtContext& threads_context();
std::string& threads_error();

/// Runs `body(device)` under the device's lock, and gives the code of its Refusal.
aclError serve(const char* function, const std::function<void(Device&)>& body);

/// Throws the Refusal for a null argument.
template <class T>
T& required(T* pointer) {
  if (pointer == nullptr) throw Refusal{ACL_ERROR_INVALID_PARAM, "an argument is null"};
  return *pointer;
}

}  // namespace tw::acl
