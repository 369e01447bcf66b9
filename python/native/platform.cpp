#include "platform.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <pthread.h>
#include <strings.h>
#include <unistd.h>

#include <atomic>
#include <map>

#include "errors.h"
#include "tilewright/detail/attending.h"

namespace tw::python {
namespace {

Choice choice;

/// It prefers the writer, or threads that launch without a pause would keep `fork` waiting.
const pthread_rwlock_t unlocked = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
pthread_rwlock_t fork_lock = unlocked;

/// The threads in a `Visit` that hold the GIL or will ask for it.
std::atomic<int> visitors = 0;
thread_local int open_visits = 0;
std::atomic<bool> is_exiting = false;
thread_local bool is_exiting_here = false;

bool admit() {
  ++visitors;
  if (!is_exiting || is_exiting_here) return true;
  --visitors;
  return false;
}

[[noreturn]] void sleep_for_ever() {
  while (true) ::pause();
}

void close_for_exit(void* /*capsule*/) noexcept {
  if (!is_exiting_here) return;  // The handlers were cleared, not run.
  is_exiting = true;
  const nb::gil_scoped_release released;
  // A recording runs the user's code, which may never return.
  for (int milliseconds = 0; visitors > 0 && milliseconds < 10'000; ++milliseconds) usleep(1000);
}

void restart_in_child() {
  fork_lock = unlocked;
  visitors = open_visits > 0 ? 1 : 0;
}

/// Unlike `WithoutGil::pause` it keeps `fork` waiting, since the library may hold a lock.
void check_signals() {
  if (is_exiting || Py_IsInitialized() == 0) return;
  const nb::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void show(std::string_view output) {
  using namespace nb::literals;
  if (output.empty()) return;
  nb::module_::import_("builtins").attr("print")(to_python(output), "end"_a = "", "flush"_a = true);
}

void choose(const std::string& device, const std::string& soc, bool check, bool strict, bool trace,
            bool timing_only, bool insert_sync, std::optional<int64_t> max_instructions) {
  ModelOptions options{
      .strict = strict, .timing_only = timing_only, .trace = trace, .insert_sync = insert_sync};
  if (max_instructions) options.max_instructions = *max_instructions;
  if (check) std::ignore = Device(device, soc, options, {});
  choice = {device, soc, options, choice.serial + 1};
}

}  // namespace

Choice current_choice() { return choice; }

Place::Place(const Device& chosen) : device(chosen), stream(chosen) { detail::attend(stream); }

Place current_place(std::optional<int> card) {
  thread_local struct {
    std::map<std::optional<int>, Place> places;
    int64_t serial = 0;
    std::string device;
    std::string soc;
  } last;
  const std::string_view device = variable("TILEWRIGHT_DEVICE");
  const std::string_view soc = variable("TILEWRIGHT_SOC");
  if (last.serial != choice.serial || last.device != device || last.soc != soc) {
    last = {{}, choice.serial, std::string(device), std::string(soc)};
  }
  if (const auto found = last.places.find(card); found != last.places.end()) return found->second;

  std::string name = choice.device;
  if (card) {
    const std::string& chosen = name.empty() ? last.device : name;
    const bool is_npu = strncasecmp(chosen.c_str(), "npu", 3) == 0;
    name = "npu:" + std::to_string(*card);
    if (!is_npu) {
      throw UsageError("a tensor is on " + name +
                       ", but the device is not the npu; call set_platform(\"NPU\"), or move the "
                       "tensor to the cpu");
    }
  }
  return last.places.try_emplace(card, Device(name, choice.soc, choice.options, {})).first->second;
}

Visit::Visit() {
  if (open_visits++ > 0 || admit()) return;
  PyEval_SaveThread();
  sleep_for_ever();
}

Visit::~Visit() {
  if (--open_visits == 0) --visitors;
}

WithoutGil::WithoutGil() { release(); }

WithoutGil::~WithoutGil() { acquire(); }

void WithoutGil::release() {
  state_ = PyEval_SaveThread();
  --visitors;
  pthread_rwlock_rdlock(&fork_lock);
}

void WithoutGil::acquire() {
  pthread_rwlock_unlock(&fork_lock);
  if (!admit()) sleep_for_ever();
  PyEval_RestoreThread(state_);
}

void WithoutGil::pause(const std::function<void()>& meanwhile) {
  acquire();
  try {
    if (meanwhile) meanwhile();
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  } catch (...) {
    release();
    throw;
  }
  release();
}

void WithoutGil::synchronize(const Stream& stream) {
  std::exception_ptr error;
  try {
    detail::synchronize(stream, [&] { pause([&] { show(detail::take_output(stream)); }); });
  } catch (...) {
    error = std::current_exception();
  }
  if (const std::string rest = detail::take_output(stream); !rest.empty())
    pause([&] { show(rest); });
  if (error) std::rethrow_exception(error);
}

void bind_platform(nb::module_ module) {
  using namespace nb::literals;
  module.def("choose_platform", choose, "device"_a = "", "soc"_a = "", "check"_a = false,
             "strict"_a = false, "trace"_a = false, "timing_only"_a = false,
             "insert_sync"_a = false, "max_instructions"_a = nb::none());
  const nb::class_<Choice> opaque(module, "SavedPlatform");
  module.def("save_platform", current_choice);
  module.def("restore_platform", [](const Choice& saved) {
    choice = {saved.device, saved.soc, saved.options, choice.serial + 1};
  });
  module.def("platform", [] {
    const Device device = current_place().device;
    return nb::make_tuple(device.name(), device.soc(), device.cores());
  });
  module.def("max_instructions", [] { return choice.options.max_instructions; });

  detail::interrupt_compilations_with(check_signals);
  nb::module_::import_("os").attr("register_at_fork")(
      "before"_a = nb::cpp_function([] { pthread_rwlock_wrlock(&fork_lock); },
                                    nb::call_guard<nb::gil_scoped_release>()),
      "after_in_parent"_a = nb::cpp_function([] { pthread_rwlock_unlock(&fork_lock); }),
      "after_in_child"_a = nb::cpp_function(restart_in_child));
  // The capsule goes once all handlers have run, so those may still wait for a thread's launches.
  nb::module_::import_("atexit").attr("register")(
      nb::cpp_function([](nb::handle /*capsule*/) { is_exiting_here = true; }),
      nb::capsule(&is_exiting, close_for_exit));
}

}  // namespace tw::python
