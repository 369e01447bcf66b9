#include "native/launch.h"

#include "native/crashes.h"
#include "native/sites.h"

namespace tw::native {
namespace {

using detail::Block;

/// Apart, so that the jump to its start leaves no variable in doubt.
[[gnu::noinline]] void run_to_its_end(Block& block, const Part& part) {
  if (sigsetjmp(block.start, 0) == 0) part.run();
}

void run_block(const Launch& launch, const model::Site& entry, model::Core& core) {
  const Part part = core.kind() == model::CoreKind::Cube ? launch.cube() : launch.vector();
  Block block{launch, core, *part.code, &entry,
              static_cast<const std::byte*>(__builtin_frame_address(0))};
  detail::prepare_thread_for_crashes();
  core.attach(&block);
  run_to_its_end(block, part);
  core.attach(nullptr);
  if (block.exception) std::rethrow_exception(block.exception);
  if (block.crash.signal != 0) report_crash(block);
}

}  // namespace

model::Result run(const Launch& launch) {
  const model::Site& entry = site_named(launch.entry, "the kernel");
  model::Launch on_model{.chip = launch.chip,
                         .entry = &entry,
                         .shape = launch.shape,
                         .blocks = launch.blocks,
                         .tensors = launch.tensors,
                         .kernel = [&](model::Core& core) { run_block(launch, entry, core); },
                         .options = launch.options};
  // There is no telling which values steer native code.
  on_model.options.timing_only = false;
  const detail::CrashGuard guard;
  return model::run(on_model);
}

}  // namespace tw::native
