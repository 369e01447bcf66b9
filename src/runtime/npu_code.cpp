#include "runtime/npu_code.h"

#include "interpreter/program.h"
#include "ir/diagnostics.h"
#include "ir/pto/atomic_extreme.h"
#include "ir/pto/cores.h"
#include "ir/pto/hidden_parameters.h"
#include "ir/pto/kernels.h"
#include "ir/pto/module.h"
#include "ir/pto/ops.h"
#include "runtime/pto_output.h"
#include "support/environment.h"
#include "support/source_file.h"
#include "support/text.h"
#include "toolchain/source_kernel.h"

namespace tw::runtime {
namespace {

using mlir::func::FuncOp;
using npu::Language;
using Kind = Slot::Kind;

/// The depth only ends a recursion, which the emitters refuse.
bool reaches_set_ffts(mlir::Value value, int depth = 8) {
  return llvm::any_of(value.getUses(), [&](mlir::OpOperand& use) {
    auto call = llvm::dyn_cast<mlir::func::CallOp>(use.getOwner());
    FuncOp callee = call && depth > 0 ? pto::callee_of(call) : nullptr;
    return callee ? reaches_set_ffts(callee.getArgument(use.getOperandNumber()), depth - 1)
                  : llvm::isa<pto::SetFftsOp>(use.getOwner());
  });
}

Slot slot_of(const pto::Receivers& receivers) {
  auto entry = llvm::cast<FuncOp>(receivers[0].getOwner()->getParentOp());
  const unsigned index = receivers[0].getArgNumber();
  if (entry.getArgAttr(index, pto::blocks_attribute)) return {Kind::Blocks};
  if (entry.getArgAttr(index, pto::ffts_attribute)) return {Kind::SyncAddress};
  if (const auto bytes = entry.getArgAttrOfType<mlir::IntegerAttr>(index, pto::workspace_attribute))
    return {Kind::Workspace, bytes.getInt()};
  const bool is_for_signals =
      llvm::any_of(receivers, [](mlir::Value receiver) { return reaches_set_ffts(receiver); });
  return {is_for_signals ? Kind::SyncAddressForArgument : Kind::Argument};
}

npu::Cores cores_of(llvm::ArrayRef<FuncOp> parts, const chip::Chip& chip) {
  const pto::Cores cores = pto::cores_for(parts);
  if (cores == pto::Cores::Both) return npu::Cores::Mixed;
  require_real_cores(parts, chip);
  return cores == pto::Cores::Cube ? npu::Cores::Cube : npu::Cores::Vector;
}

ascend::Options pass_options(const Program& program, const EmitOptions& options) {
  return program.settle({options.insert_sync, options.may_alias});
}

/// Without what makes no difference to this kernel.
EmitOptions settle(const Program& program, const EmitOptions& options) {
  const ascend::Options settled = pass_options(program, options);
  const bool inserts =
      program.has_local_buffers() ? settled.syncs_local_buffers : settled.inserts_sync;
  return {inserts, settled.may_alias};
}

/// ptoas plans and syncs the module as it is, if it can. It wants all addresses or none.
std::string through_ptoas(const Program& program, mlir::ModuleOp module, const NpuCode& code,
                          const std::string& ptoas) {
  const chip::Chip& chip = *code.source.chip;
  bool has_placed = false;
  bool has_unplaced = false;
  bool has_extreme = false;
  module.walk([&](mlir::Operation* op) {
    const auto note = [&](bool is_placed) { (is_placed ? has_placed : has_unplaced) = true; };
    if (auto tile = llvm::dyn_cast<pto::AllocTileOp>(op)) note(tile.getAddress() != nullptr);
    if (auto tiles = llvm::dyn_cast<pto::AllocMultiTileOp>(op)) note(tiles.getAddress() != nullptr);
    if (auto buffer = llvm::dyn_cast<pto::ReserveBufferOp>(op)) note(!buffer.getAutoAlloc());
    has_extreme = has_extreme || pto::atomic_extreme_of(op);
  });
  npu::Words flags{cat("--pto-arch=", chip.pto_arch)};
  // Only our passes know the rules of a buffer-level kernel. Printing the finished text also
  // refuses the atomics that ptoas lacks.
  const bool must_finish =
      (has_placed && has_unplaced) || has_extreme || program.has_local_buffers();
  if (has_placed || must_finish) flags.emplace_back("--pto-level=level3");
  if (must_finish) {
    const std::string text =
        program.is_pto() ? finish_and_print(module, program.name(), Stage::Pto, chip, code.options)
                         : program.emit_pto(Stage::Pto, chip, code.options);
    return npu::run_ptoas(ptoas, program.name(), text, flags);
  }
  // Its own sync takes different pointers to be disjoint.
  if (code.options.insert_sync) {
    flags.emplace_back(code.options.may_alias ? "--enable-inject-barrier-all-sync"
                                              : "--enable-insert-sync");
  }
  return npu::run_ptoas(ptoas, program.name(), ascend::print(module), flags);
}

/// The emitters add one more parameter for the rings of queues that name no memory.
Slot ring_slot(const Program& program, const NpuCode& code) {
  Slot slot{Kind::Workspace};
  const auto translated =
      program.translated(*code.source.chip, {code.options.insert_sync, code.options.may_alias});
  for (const auto& each : translated->workspaces) slot.bytes += each.bytes_per_block;
  for (const Slot& other : code.slots) slot.bytes -= other.bytes;
  return slot;
}

/// How a kernel's cores talk to each other.
struct Signals {
  bool has_barrier = false;
  /// Whether it has any that go through the hardware's flags.
  bool uses_flags = false;
  bool sets_address = false;
};

Signals signals_of(mlir::ModuleOp module) {
  Signals signals;
  module.walk([&](mlir::Operation* op) {
    using namespace pto;
    auto barrier = llvm::dyn_cast<SyncAllOp>(op);
    if (barrier || llvm::isa<SetCrossBlockOp>(op)) signals.has_barrier = true;
    if ((barrier && barrier.getMode() == SyncAllMode::Hard) ||
        llvm::isa<SyncSetOp, SetCrossBlockOp, AicInitializePipeOp, AivInitializePipeOp>(op)) {
      signals.uses_flags = true;
    }
    if (llvm::isa<SetFftsOp>(op)) signals.sets_address = true;
  });
  return signals;
}

/// In PTO C++ on A2 and A3, flags between cores work only in a kernel that sets their address and
/// is started as a mixed one. The model needs neither, and Ascend C's compiler sees to both.
void enable_flags(NpuCode& code, npu::Entry& entry, const Signals& signals) {
  npu::Source& source = code.source;
  if (!signals.sets_address) {
    npu::add_sync_address(source.text, entry);
    code.slots.push_back({Kind::SyncAddress});
  }
  if (source.cores == npu::Cores::Cube) source.cores = npu::Cores::Mixed;
  if (source.cores != npu::Cores::Vector) return;
  // CANN's loader refuses an entry with this mark unless its name says which half it is.
  constexpr std::string_view half = "_mix_aiv";
  source.text.insert(source.text.rfind('(', entry.parameters_end - 1), half);
  entry.name += half;
  source.text += cat("\n#ifdef PTO_SYNCALL_AIV_KERNEL_META\nPTO_SYNCALL_AIV_KERNEL_META(",
                     entry.name, ");\n#endif\n");
}

void describe_pto(NpuCode& code, const Program& program, const Route& route) {
  npu::Source& source = code.source;
  const chip::Chip& chip = *source.chip;
  source.language = route.language.value_or(chip.has_pto() ? Language::Pto : Language::AscendC);
  const bool is_pto = source.language == Language::Pto;
  if (!chip.has_pto() && (is_pto || !route.ptoas.empty())) {
    throw UsageError(
        cat(chip.name, " has no PTO; unset TILEWRIGHT_CODEGEN and TILEWRIGHT_PTOAS_PATH"));
  }
  Location location;
  Signals signals;
  program.with_pto(chip, pass_options(program, code.options), [&](mlir::ModuleOp module) {
    signals = signals_of(module);
    const std::vector<FuncOp> parts = pto::parts_of_kernel(module, program.name());
    FuncOp entry = parts.at(0);
    location = ir::to_location(entry.getLoc());
    source.cores = cores_of(parts, chip);
    llvm::append_range(code.slots, llvm::map_range(pto::launch_parameters(parts), slot_of));
    if (route.ptoas.empty()) return;
    // ptoas makes only a marked function `__global__`.
    if (parts.size() == 1) {
      entry->setAttr(pto::entry_attribute, mlir::UnitAttr::get(module.getContext()));
    }
    source.text = through_ptoas(program, module, code, route.ptoas);
  });
  if (route.ptoas.empty()) {
    source.text = program.emit_pto(is_pto ? Stage::PtoCpp : Stage::AscendC, chip, code.options);
  }

  std::vector<npu::Entry> entries = npu::entries_of_generated(source.text);
  if (entries.size() == 1 && entries[0].parameter_types.size() > code.slots.size()) {
    code.slots.push_back(ring_slot(program, code));
  }
  if (entries.size() != 1 || entries[0].parameter_types.size() != code.slots.size()) {
    throw CompileError(cat("a card launches one function, and the C++ of ", program.name(),
                           " has no single one with its parameters; call its parts from one "
                           "function with the attribute pto.entry"),
                       location);
  }
  code.has_barrier = signals.has_barrier;
  if (is_pto && chip.family() == chip::Family::A2A3 && signals.uses_flags) {
    enable_flags(code, entries[0], signals);
  }
  source.text += npu::launcher_text(entries[0]);
}

void describe_source(NpuCode& code, const toolchain::SourceKernel& kernel) {
  npu::Source& source = code.source;
  toolchain::SourceKernel::Description description = kernel.describe(*source.chip);
  source.language = description.is_ascend_c ? Language::AscendC : Language::Pto;
  source.cores = npu::cores_of(description.cores);
  source.flags = std::move(description.flags);
  source.included = std::move(description.digest);
  // It is built as a copy, with the launcher at its end.
  const std::filesystem::path file = std::filesystem::absolute(kernel.file());
  llvm::append_values(source.flags, "-iquote", file.parent_path());
  llvm::raw_string_ostream(source.text) << "#line 1 \"";
  llvm::raw_string_ostream(source.text).write_escaped(kernel.file()) << "\"\n";
  source.text += read_source(file) + "\n#line 1 \"the launcher\"" +
                 npu::launcher_text(kernel.name(), kernel.parameters().size());
  code.slots.resize(kernel.parameters().size());
  if (source.text.find("set_ffts_base_addr") == std::string::npos) return;
  for (auto [slot, parameter] : llvm::zip_equal(code.slots, kernel.parameters())) {
    if (llvm::StringRef(parameter.name).starts_with_insensitive("ffts")) {
      slot.kind = Kind::SyncAddressForArgument;
    }
  }
}

}  // namespace

Route Route::from_environment() {
  Route route{.ptoas = environment_variable("TILEWRIGHT_PTOAS_PATH").value_or("")};
  const std::optional<std::string> name = environment_variable("TILEWRIGHT_CODEGEN");
  if (name && name != "pto" && name != "ascendc") {
    throw UsageError(cat("TILEWRIGHT_CODEGEN is '", *name, "'; expected pto or ascendc"));
  }
  if (name) route.language = name == "pto" ? Language::Pto : Language::AscendC;
  if (route.language == Language::AscendC && !route.ptoas.empty()) {
    throw UsageError(
        "ptoas writes no Ascend C; unset TILEWRIGHT_PTOAS_PATH or TILEWRIGHT_CODEGEN=ascendc");
  }
  if (std::error_code ignored; std::filesystem::is_directory(route.ptoas, ignored)) {
    route.ptoas += "/ptoas";
  }
  return route;
}

NpuCode NpuCode::generate(const Program& program, const chip::Chip& chip,
                          const EmitOptions& options, const Route& route) {
  program.check_sync_option(options.insert_sync);
  NpuCode code{settle(program, options), {program.name(), &chip}};
  if (program.source()) {
    describe_source(code, *program.source());
  } else {
    describe_pto(code, program, route);
  }
  return code;
}

void NpuCode::build(const npu::Cann& cann) {
  binary = npu::build(cann, source);
  host = npu::host_processor();
}

void NpuKernels::adopt(NpuCode code, std::string file) {
  stored_ = std::move(code);
  file_ = std::move(file);
}

bool NpuKernels::can_use_stored(const chip::Chip& chip, const EmitOptions& options,
                                const Route& route) const {
  if (!stored_) return false;
  const npu::Source& source = stored_->source;
  if (source.chip->family() != chip.family()) {
    if (stored_->binary.empty()) return false;
    throw UsageError(cat(source.kernel, " was compiled for ", source.chip->name, " (",
                         source.chip->architecture->name, "), but the card is an ", chip.name, " (",
                         chip.architecture->name, "); compile it again with --soc ", chip.name),
                     {file_});
  }
  return stored_->options.insert_sync >= options.insert_sync &&
         stored_->options.may_alias >= options.may_alias && route.ptoas.empty() &&
         route.language.value_or(source.language) == source.language;
}

std::shared_ptr<const NpuKernel> NpuKernels::load(const Program& program, const chip::Chip& chip,
                                                  const EmitOptions& asked, const Route& route) {
  const EmitOptions options = settle(program, asked);
  const std::scoped_lock lock(mutex_);
  for (const Variant& each : variants_) {
    if (each.chip == &chip && each.insert_sync == options.insert_sync &&
        each.may_alias == options.may_alias && each.route == route) {
      return each.kernel;
    }
  }
  NpuCode code = can_use_stored(chip, options, route)
                     ? *stored_
                     : NpuCode::generate(program, chip, options, route);
  if (code.host != npu::host_processor()) code.build(npu::Cann::get());
  const auto kernel = std::make_shared<const NpuKernel>(
      NpuKernel{program.name(), code.source.cores, std::move(code.slots), code.has_barrier,
                npu::load_launcher(code.binary)});
  variants_.push_back({&chip, options.insert_sync, options.may_alias, route, kernel});
  return kernel;
}

}  // namespace tw::runtime
