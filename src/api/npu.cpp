#include "tilewright/detail/npu.h"

#include "runtime/allocation.h"
#include "runtime/device.h"
#include "runtime/kernel_file.h"
#include "runtime/stream.h"
#include "support/environment.h"
#include "support/text.h"
#include "tilewright/detail/ptoas.h"

namespace tw::detail {
namespace {

/// Null on a machine that only builds.
const chip::Chip* chip_of_first_card() try {
  return &npu::Card::open(0)->chip(nullptr);
} catch (const UsageError& error) {
  log_line(error.message());
  return nullptr;
}

}  // namespace

int count_cards() { return npu::count_cards(); }

std::shared_ptr<runtime::Allocation> borrow_on_card(int card, void* address) {
  return std::make_shared<runtime::Allocation>(npu::Card::open(card), address);
}

std::chrono::duration<double> time_launch(const Stream& stream, const AnyKernel& kernel,
                                          int64_t blocks, std::span<const Argument> arguments) {
  runtime::NpuStream* on_card = Impl::of(stream)->npu();
  if (on_card != nullptr) on_card->time_kernels();
  const Event start = stream.record();
  launch(stream, kernel, blocks, arguments, {});
  const std::chrono::duration<double> whole = stream.record().since(start);
  return on_card != nullptr ? on_card->last_kernel_time() : whole;
}

std::vector<std::string> build_kernels(const std::string& path,
                                       const std::vector<AnyKernel>& kernels, std::string_view soc,
                                       const EmitOptions& options) {
  const chip::Chip* named = runtime::named_chip(soc);
  const runtime::Route route = runtime::Route::from_environment();
  const std::optional<npu::Cann> cann = npu::Cann::find();
  const bool can_build = cann && cann->find_compiler();
  const chip::Chip* detected = cann && named == nullptr ? chip_of_first_card() : nullptr;

  std::vector<runtime::SavedKernel> saved;
  std::vector<std::string> lines;
  for (const AnyKernel& kernel : kernels) {
    auto& [program, code, wants_sync] = saved.emplace_back(runtime::SavedKernel{Impl::of(kernel)});
    if (program->source()) continue;  // The file refuses it.
    wants_sync = options.insert_sync && (program->is_pto() || program->has_local_buffers());
    // Without a card it makes no difference, and the search through a long text is spared.
    const bool names_own =
        detected != nullptr && program->is_pto() && !soc_named_in(program->text()).empty();
    const chip::Chip& chip =
        runtime::chip_for(*program, named != nullptr || names_own ? named : detected);
    try {
      code = runtime::NpuCode::generate(*program, chip, options, route);
    } catch (const CompileError& error) {
      if (named != nullptr) throw;
      lines.push_back(cat(kernel.name(), ": no code for ", chip.name, ": ", error.message()));
      continue;
    }
    if (can_build) code->build(*cann);
    lines.push_back(cat(kernel.name(), ": the source for ", chip.name,
                        can_build ? ", and its binary" : "; no binary, as bisheng is not here"));
  }
  runtime::write_kernel_file(path, saved);
  return lines;
}

}  // namespace tw::detail
