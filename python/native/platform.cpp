#include "platform.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <pthread.h>

namespace tw::python {
namespace {

/// Empty names leave the choice to the environment.
struct Choice {
  std::string device;
  std::string soc;
  ModelOptions options;
  int64_t serial = 0;
} choice;

/// It prefers the writer, or threads that launch without a pause would keep `fork` waiting.
const pthread_rwlock_t unlocked = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
pthread_rwlock_t fork_lock = unlocked;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

void choose(const std::string& device, const std::string& soc, bool check, bool strict, bool trace,
            bool timing_only, bool insert_sync, std::optional<int64_t> max_instructions) {
  ModelOptions options{.strict = strict, .timing_only = timing_only, .trace = trace};
  options.insert_sync = insert_sync;
  if (max_instructions) options.max_instructions = *max_instructions;
  if (check) std::ignore = Device(device, soc, options, {});
  choice = {device, soc, options, choice.serial + 1};
}

}  // namespace

Place current_place() {
  thread_local struct {
    std::optional<Place> place;
    int64_t serial = 0;
    std::string device;
    std::string soc;
  } last;
  const std::string_view device = variable("TILEWRIGHT_DEVICE");
  const std::string_view soc = variable("TILEWRIGHT_SOC");
  if (!last.place || last.serial != choice.serial || last.device != device || last.soc != soc) {
    last = {Place{Device(choice.device, choice.soc, choice.options, {})}, choice.serial,
            std::string(device), std::string(soc)};
  }
  return *last.place;
}

WithoutGil::WithoutGil() { pthread_rwlock_rdlock(&fork_lock); }
WithoutGil::~WithoutGil() { pthread_rwlock_unlock(&fork_lock); }

void bind_platform(nb::module_ module) {
  using namespace nb::literals;
  module.def("choose_platform", choose, "device"_a = "", "soc"_a = "", "check"_a = false,
             "strict"_a = false, "trace"_a = false, "timing_only"_a = false,
             "insert_sync"_a = false, "max_instructions"_a = nb::none());
  module.def("platform", [] {
    const Device device = current_place().device;
    return nb::make_tuple(device.name(), device.soc(), device.cores());
  });
  module.def("chosen_soc", [] { return choice.soc; });

  nb::module_::import_("os").attr("register_at_fork")(
      "before"_a = nb::cpp_function([] { pthread_rwlock_wrlock(&fork_lock); },
                                    nb::call_guard<nb::gil_scoped_release>()),
      "after_in_parent"_a = nb::cpp_function([] { pthread_rwlock_unlock(&fork_lock); }),
      "after_in_child"_a = nb::cpp_function([] { fork_lock = unlocked; }));
}

}  // namespace tw::python
