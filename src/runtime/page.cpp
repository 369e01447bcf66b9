#include "runtime/page.h"

#include "ascend/emit/line_marks.h"
#include "model/profiling/profiler.h"
#include "native/destination_names.h"
#include "report/absence.h"
#include "report/html.h"
#include "support/interrupts.h"
#include "support/text.h"

namespace tw::runtime {
namespace {

using model::Profile;

constexpr std::string_view how_to_keep_inputs =
    "launch it with the option trace (in C++ ModelOptions::trace, in Python "
    "set_platform(\"Model\", trace=True)), which keeps inputs of any size";

std::optional<Profile::EmittedCode> emitted_code(const Report::Outcome& outcome) {
  const Program& program = *outcome.program;
  if (program.source()) return std::nullopt;
  const bool is_pto_cpp = outcome.chip.has_pto();
  const ascend::Options options = program.settle(outcome.compiled_with);
  const ascend::CppOptions how{
      .language = is_pto_cpp ? ascend::CppOptions::Pto : ascend::CppOptions::AscendC,
      .is_tile_kernel = !program.is_pto(),
      .forbids_overlap = options.inserts_sync && !options.may_alias};
  Profile::EmittedCode code{is_pto_cpp ? "PTO C++" : "Ascend C"};
  try {
    program.with_pto(outcome.chip, options, [&](mlir::ModuleOp module) {
      module->setAttr(ascend::line_marks_attribute, mlir::UnitAttr::get(module.getContext()));
      code.text = ascend::finish_as_cpp(module, program.name(), outcome.chip, options, how);
    });
  } catch (const CompileError&) {
    return std::nullopt;
  }
  code.origins = ascend::take_line_marks(code.text);
  return code;
}

Profile profile_of(const Report::Outcome& outcome) {
  if (!outcome.options.timing) return {.absence = std::string(report::only_on_the_model)};
  if (outcome.blocks == 0) return {.absence = "The launch had no blocks, so nothing ran."};
  if (!outcome.result.evidence) return {.absence = std::string(report::never_started)};

  const Program& program = *outcome.program;
  const KeptInputs& inputs = *outcome.inputs;
  const bool has_own_sync = program.is_pto() || program.has_local_buffers();
  model::ProfileOptions how{.sync_is_generated = !has_own_sync ||
                                                 outcome.compiled_with.inserts_sync ||
                                                 program.wants_sync()};
  // On other values, sync may be spare that these needed.
  if (!inputs.is_whole()) how.search_budget = 0;
  std::optional<Profile> profile = model::profile_of(
      outcome.result, outcome.options,
      [&](const model::Options& options) {
        check_for_interrupt();
        return outcome.replay(inputs.copy(), options);
      },
      how);
  if (!profile && inputs.is_whole()) {
    return {.absence = std::string(report::took_another_course)};
  }
  if (!profile) {
    return {.absence = cat("The kernel's course depends on inputs that were too large to keep. For "
                           "a timeline, ",
                           how_to_keep_inputs, ".")};
  }
  if (!inputs.is_whole()) {
    profile->caveat = cat(
        "Some inputs were too large to keep, so the timeline is that of a run on zeros in their "
        "place. It took exactly as many instructions and cycles. To search for spare sync, ",
        how_to_keep_inputs, ".");
  }
  if (program.source()) native::name_destinations(*profile);
  return std::move(*profile);
}

}  // namespace

std::string page_of(const Report* report, const model::SourceReader& reader) {
  if (report == nullptr) {
    return report::html_text({"", chip::default_chip(), 0, {}},
                             {.absence = std::string(report::only_on_the_model)});
  }
  const report::Run run = report->run();
  const Report::Outcome& outcome = *report->outcome;
  const Program& program = *outcome.program;
  Profile profile = profile_of(outcome);
  if (outcome.options.timing) profile.emitted = emitted_code(outcome);
  model::add_sources(profile, run.result, [&](const std::string& path) {
    if (path == program.pto_file()) return std::optional(program.text());
    return reader ? reader(path) : std::nullopt;
  });
  return report::html_text(run, profile);
}

}  // namespace tw::runtime
