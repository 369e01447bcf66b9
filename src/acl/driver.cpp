#include "acl/driver.h"

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "acl/binaries.h"
#include "support/environment.h"
#include "support/text.h"
#include "tilewright/error.h"

namespace tw::acl {
namespace {

template <class T>
T* find_handle(std::list<T>& objects, void* handle) {
  const auto found = std::ranges::find(objects, handle, [](T& each) -> void* { return &each; });
  return found == objects.end() ? nullptr : &*found;
}

int exit_status = 0;
pid_t owner = 0;

/// It runs after the destructors of the program's statics, which may still free memory.
[[gnu::destructor]] void give_verdict() {
  if (owner != getpid()) return;
  Driver& driver = Driver::get();
  const std::unique_lock lock(driver.mutex, std::try_to_lock);
  // A program that gives up has no need to tidy up.
  if (exit_status != 0) return;
  if (const std::string leaks = lock ? driver.memory.leaks_text() : ""; !leaks.empty()) {
    std::fputs(cat(is_strict() ? "error" : "warning", ": leak: ", leaks, "\n").c_str(), stderr);
    driver.has_faults |= is_strict();
  }
  if (!driver.has_faults) return;
  std::fputs("tilewright: the model has found faults, so the exit status is 1\n", stderr);
  std::fflush(nullptr);
  _exit(1);
}

}  // namespace

Driver& Driver::get() {
  static Driver& driver = *[] {
    owner = getpid();
    on_exit([](int status, void* /*unused*/) { exit_status = status; }, nullptr);
    return new Driver;
  }();
  return driver;
}

Device& Driver::device(int64_t number) {
  const int64_t count = device_count();
  if (number >= 0 && number < count) return devices[number];
  throw Refusal{ACL_ERROR_RT_INVALID_DEVICEID,
                cat("there is no device ", number, "; the model has ", count,
                    ", and TILEWRIGHT_ACL_DEVICES gives it more")};
}

Context& Driver::context(aclrtContext handle) {
  if (Context* found = find_handle(contexts, handle)) return *found;
  throw Refusal{ACL_ERROR_RT_CONTEXT_NULL,
                "there is no such context; each thread first calls aclrtSetDevice or "
                "aclrtSetCurrentContext"};
}

Context& Driver::current_context() { return context(threads_context()); }

Stream& Driver::stream(aclrtStream handle) {
  Context& current = current_context();
  if (handle == nullptr) return current.default_stream;
  if (Stream* found = find_handle(current.streams, handle)) return *found;
  throw Refusal{ACL_ERROR_RT_STREAM_CONTEXT, "the current context has no such stream"};
}

Event& Driver::event(aclrtEvent handle) {
  if (Event* found = find_handle(events, handle)) return *found;
  throw Refusal{handle == nullptr ? ACL_ERROR_INVALID_PARAM : ACL_ERROR_RT_PARAM_INVALID,
                "there is no such event"};
}

Task Driver::queue(Stream& stream, std::string name) {
  return order.queue(stream.number, stream.progress, std::move(name));
}

void Driver::synchronize(Stream& stream) {
  order.learn(stream.progress);
  if (stream.fault) throw Refusal(*std::exchange(stream.fault, std::nullopt));
}

void Driver::report_fault(std::string_view text) {
  std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), stderr);
  has_faults = true;
}

const chip::Chip& modelled_chip() {
  const std::string built_for = soc_of_binaries();
  const bool is_named = environment_variable("TILEWRIGHT_SOC").has_value();
  return is_named || built_for.empty() ? chip::default_chip() : chip::find_chip(built_for);
}

bool is_strict() { return environment_variable("TILEWRIGHT_STRICT").value_or("0") != "0"; }

int64_t device_count() { return count_in_environment("TILEWRIGHT_ACL_DEVICES").value_or(1); }

std::optional<int64_t> count_in_environment(const char* name) {
  const std::optional<std::string> text = environment_variable(name);
  if (!text) return std::nullopt;
  int64_t count = 0;
  const char* end = text->data() + text->size();
  if (std::from_chars(text->data(), end, count).ptr == end && count > 0) return count;
  throw UsageError(cat(name, ": expected a number above 0, got '", *text, "'"));
}

aclError& threads_last_code() {
  thread_local aclError code = ACL_SUCCESS;
  return code;
}

aclrtContext& threads_context() {
  thread_local aclrtContext context = nullptr;
  return context;
}

std::string& threads_error() {
  // The main thread's may be needed after its destructor has run, by those of statics.
  static auto* main_threads = new std::string;
  if (gettid() == getpid()) return *main_threads;
  thread_local std::string error;
  return error;
}

aclError serve(const char* function, const std::function<void(Driver&)>& body) {
  Driver& driver = Driver::get();
  const std::scoped_lock lock(driver.mutex);
  Refusal refusal;
  try {
    body(driver);
    return ACL_SUCCESS;
  } catch (const Refusal& thrown) {
    refusal = thrown;
  } catch (const Misuse& misuse) {
    driver.report_fault(cat("error: out-of-bounds: ", function, " ", misuse.message, "\n"));
    refusal = {ACL_ERROR_RT_PARAM_INVALID, misuse.message};
  } catch (const Error& error) {
    driver.report_fault(cat(error.what(), "\n"));
    refusal = {ACL_ERROR_RT_PARAM_INVALID, error.message()};
  } catch (const std::bad_alloc&) {
    refusal = {ACL_ERROR_RT_MEMORY_ALLOCATION, "out of memory"};
  }
  threads_error() = cat("EZ9999: ", function, ": ", refusal.message);
  log_line(threads_error());
  return threads_last_code() = refusal.code;
}

}  // namespace tw::acl
