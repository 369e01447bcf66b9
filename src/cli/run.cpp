#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <set>

#include "cli/child.h"
#include "cli/commands.h"
#include "cli/inputs.h"
#include "cli/outputs.h"
#include "model/profiling/sources.h"
#include "report/absence.h"
#include "report/html.h"
#include "support/environment.h"
#include "support/extension.h"
#include "support/files.h"
#include "support/text.h"
#include "tilewright/detail/cc.h"
#include "tilewright/detail/page.h"
#include "tilewright/detail/parameters.h"
#include "tilewright/stream.h"

namespace tw::cli {
namespace {

struct Save {
  size_t index;
  std::string path;
};

/// The library blames its caller's line, which here is ours and not the user's.
const std::source_location nowhere{};

bool names_page(const std::string& path) {
  return extension_of(path) == ".html" || extension_of(path) == ".htm";
}

/// Checks all that it can, so that a long run does not end in a typing mistake.
void check_output(const std::string& path, const RunOptions& options) {
  if (path.empty()) return;
  check_writable(path);
  protect_input(options.file, path);
  for (const std::string& argument : options.arguments) protect_input(argument, path);
}

Save parse_save(const std::string& text, const AnyKernel& kernel, const RunOptions& options) {
  Save save{};
  const char* end = text.data() + text.size();
  const auto [equals, error] = std::from_chars(text.data(), end, save.index);
  if (error != std::errc() || end - equals < 2 || *equals != '=') {
    throw UsageError(cat("--save: expected a form like 1=out.npy, got '", text, "'"));
  }
  save.path = equals + 1;
  if (save.index >= kernel.parameters().size() || kernel.parameters()[save.index].rank == 0) {
    throw UsageError(cat("--save: ", kernel.name(), " has no tensor at position ", save.index,
                         "; positions count from 0"));
  }
  check_output(save.path, options);
  return save;
}

/// The later would take the place of the earlier.
void refuse_shared_outputs(const RunOptions& options, std::span<const Save> saves) {
  namespace fs = std::filesystem;
  std::vector<std::string> paths = options.reports;
  if (!options.trace.empty()) paths.push_back(options.trace);
  for (const Save& save : saves) paths.push_back(save.path);
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    if (fs::is_other(path) || seen.insert(fs::weakly_canonical(fs::absolute(path))).second)
      continue;
    throw UsageError("two outputs would go to this file; give each its own", {path});
  }
}

std::string signature(const AnyKernel& kernel) {
  std::vector<std::string> parameters;
  for (const Parameter& parameter : kernel.parameters()) {
    const std::string& name = detail::parameter_name(kernel, parameters.size());
    std::string& text = parameters.emplace_back(name.empty() ? "" : name + ": ");
    for (int axis = 0; axis < parameter.rank; ++axis) text += "?x";
    text += to_string(parameter.element);
  }
  return cat(kernel.name(), "(", list_text(parameters, ", "), ")");
}

Device open_device(const RunOptions& options) {
  ModelOptions model = options.model;
  model.trace = !options.trace.empty();
  const bool is_named = !options.device.empty() || environment_variable("TILEWRIGHT_DEVICE");
  const Device device(is_named ? options.device : "model", options.soc, model, nowhere);
  for (const auto& [is_given, flag] :
       {std::pair(model.trace, "--trace"), std::pair(model.timing_only, "--timing-only"),
        std::pair(model.strict, "--strict")}) {
    if (is_given && device.name() != "model") throw UsageError(cat(flag, " needs --device model"));
  }
  if (std::ranges::any_of(options.reports, names_page)) detail::keep_inputs_for_pages();
  return device;
}

void check_flags(const RunOptions& options) {
  if (options.model.timing_only && !options.saves.empty()) {
    throw UsageError("--timing-only computes no outputs, so there is nothing to --save");
  }
  for (const std::string& path : options.reports) check_output(path, options);
  check_output(options.trace, options);
}

std::vector<detail::Argument> bind(std::vector<Input>& inputs, const Device& device) {
  std::vector<detail::Argument> arguments;
  for (Input& input : inputs) {
    auto* array = std::get_if<HostArray>(&input);
    if (array == nullptr) {
      arguments.emplace_back(std::get<detail::Literal>(input));
      continue;
    }
    const std::span<std::byte> bytes = array->bytes();
    const detail::RawBuffer buffer(
        device, array->type(), std::ssize(bytes) / size_of(array->type()), bytes.data(), nowhere);
    arguments.emplace_back(
        buffer.view(array->shape(), std::nullopt, 0, /*is_writable=*/true, nowhere));
  }
  return arguments;
}

/// For a kernel that never came to the model.
void write_bare_report(const RunOptions& options, const Device& device, std::string_view kernel,
                       const std::vector<Finding>& findings) {
  const model::Result result{.findings = findings, .is_complete = findings.empty()};
  const report::Run run{kernel, chip::find_chip(device.soc()), options.blocks, result};
  for (const std::string& path : options.reports) {
    if (!names_page(path)) {
      write_file(path, report::json_text(run));
      continue;
    }
    model::Profile profile{.absence =
                               std::string(device.name() == "model" ? report::never_started
                                                                    : report::only_on_the_model)};
    model::add_sources(profile, result);
    write_file(path, report::html_text(run, profile));
  }
}

std::vector<Finding> findings_of(const Error& error) {
  const auto* fault = dynamic_cast<const KernelError*>(&error);
  if (fault != nullptr && !fault->findings().empty()) return fault->findings();
  return {{fault != nullptr ? Finding::Kind::Trap : Finding::Kind::Unsupported, error.location(),
           error.message()}};
}

AnyKernel load(const RunOptions& options, const Device& device) {
  try {
    return AnyKernel::load(options.file, options.kernel);
  } catch (const KernelError& error) {
    write_bare_report(options, device, options.kernel, error.findings());
    throw;
  }
}

/// `AnyKernel::load` takes the flags for C++ from the environment.
void pass_on_compiler_flags(const RunOptions& options) {
  std::string flags;
  for (const std::string& macro : options.macros) flags += cat(" -D", std::quoted(macro));
  for (const std::string& folder : options.include_folders)
    flags += cat(" -I", std::quoted(folder));
  if (!options.auto_sync.empty()) flags += " --cce-auto-sync=" + options.auto_sync;
  if (!flags.empty() && !detail::is_source_file(options.file)) {
    throw UsageError("-D, -I and --cce-auto-sync are only for C++ files", {options.file});
  }
  if (!options.soc.empty()) flags += cat(" --cce-soc-version=", std::quoted(options.soc));
  constexpr const char* variable = "TILEWRIGHT_CXXFLAGS";
  setenv(variable, (environment_variable(variable).value_or("") + flags).c_str(), /*replace=*/1);
}

/// The model catches most crashes of native code itself. This is for those that harm it.
void shield_from_kernel(const RunOptions& options, const Device& device) {
  const std::optional<std::string> death = continue_in_child();
  if (!death) return;
  const model::Result result{
      .findings = {{.kind = Finding::Kind::Trap,
                    .location = {options.file},
                    .message = "the process that ran the kernel has died: " + *death,
                    .fix = "look for a wild pointer, or a global variable that calls the device"}}};
  write_bare_report(options, device, options.kernel, result.findings);
  std::string text = report::findings_text(result);
  text.pop_back();
  throw KernelError(result.findings, text);
}

/// Findings on the model are in the report. Every other error is thrown.
Report launch(const RunOptions& options, const Device& device, const AnyKernel& kernel,
              std::vector<Input>& inputs) {
  const Stream stream(device);
  Report report;
  try {
    report = detail::launch(stream, kernel, options.blocks, bind(inputs, device), nowhere);
    stream.synchronize();
  } catch (const UsageError&) {
    throw;
  } catch (const Error& error) {
    if (!report.findings().empty()) return report;
    write_bare_report(options, device, kernel.name(), findings_of(error));
    throw;
  }
  return report;
}

void write_reports(const RunOptions& options, const Device& device, const AnyKernel& kernel,
                   const Report& report) {
  if (!options.trace.empty()) write_file(options.trace, report.trace());
  if (options.reports.empty()) return;
  if (device.name() != "model") {
    std::cerr
        << "note: the report has no estimate, checks or timeline, as those need --device model\n";
  }
  const std::string json = report.json();
  if (json.empty()) return write_bare_report(options, device, kernel.name(), {});
  // A page may take a while, or be interrupted.
  for (const std::string& path : options.reports) {
    if (!names_page(path)) write_file(path, json);
  }
  for (const std::string& path : options.reports) {
    if (names_page(path)) write_file(path, report.html());
  }
}

}  // namespace

bool run(const RunOptions& options) {
  const Device device = open_device(options);
  check_flags(options);
  pass_on_compiler_flags(options);
  // On a card the kernel cannot harm us, and a child could not use the card.
  if (detail::is_source_file(options.file) && device.name() != "npu") {
    shield_from_kernel(options, device);
  }
  const AnyKernel kernel = load(options, device);
  if (options.arguments.size() != kernel.parameters().size()) {
    throw UsageError(cat("expected ", count_text(kernel.parameters().size(), "argument"), " for ",
                         signature(kernel), ", got ", options.arguments.size()));
  }
  std::vector<Save> saves;
  saves.reserve(options.saves.size());
  for (const std::string& text : options.saves) saves.push_back(parse_save(text, kernel, options));
  refuse_shared_outputs(options, saves);
  std::vector<Input> inputs;
  inputs.reserve(options.arguments.size());
  for (const std::string& text : options.arguments) {
    inputs.push_back(read_argument(text, kernel, inputs.size()));
  }

  const Report report = launch(options, device, kernel, inputs);
  std::cerr << report.diagnostics();
  write_reports(options, device, kernel, report);
  if (!report.is_complete()) return false;

  for (size_t i = 0; i < inputs.size() && !options.model.timing_only; ++i) {
    if (!kernel.parameters()[i].is_written) continue;
    std::cout << "argument " << i << ": " << std::get<HostArray>(inputs[i]).summary() << "\n";
  }
  if (device.name() == "model") std::cout << report.summary();
  for (const Save& save : saves) std::get<HostArray>(inputs[save.index]).save(save.path);
  return report.findings().empty();
}

}  // namespace tw::cli
