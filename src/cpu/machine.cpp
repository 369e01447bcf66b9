#include "cpu/machine.h"

#include <llvm-c/Target.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Scalar.h>
#include <llvm/Transforms/Utils/SimplifyCFGOptions.h>

#include "cpu/abi.h"
#include "cpu/outline.h"
#include "tilewright/error.h"

namespace tw::cpu {
namespace {

/// In a longer function, hoisting would pile thousands of addresses into one block. They would all
/// be spilled, and the time to schedule a block grows with the square of its length.
constexpr unsigned max_instructions_for_hoisting = 2500;
/// Up to here, calls between parts would cost more than they save in compilation.
constexpr unsigned max_instructions_in_one_piece = 10'000;

const llvm::Target& find_target(const llvm::Triple& triple) {
  [[maybe_unused]] static const bool initialized = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
    return true;
  }();
  std::string error;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, error);
  if (target == nullptr) throw CompileError(error);
  return *target;
}

/// LLVM 22 does this too, but for AVX-512 it forgets a truncation that it has folded into the
/// store, and writes the wider type over the neighbouring elements.
void scalarize_store_of_one_lane(llvm::CallInst& store) {
  llvm::Value* mask = store.getArgOperand(2);
  if (!llvm::isa<llvm::Constant>(mask)) return;
  const llvm::APInt lanes = llvm::possiblyDemandedEltsInMask(mask);
  if (!lanes.isPowerOf2()) return;

  llvm::IRBuilder<> builder(&store);
  llvm::Value* element = builder.CreateExtractElement(store.getArgOperand(0), lanes.logBase2());
  builder.CreateStore(element, builder.CreateConstGEP1_64(
                                   element->getType(), store.getArgOperand(1), lanes.logBase2()));
  store.eraseFromParent();
}

// The loops arrive fused, vectorised and unrolled. Of -O2, only these clean-ups have anything left
// to do, and the rest would double the time to compile.
void clean_up(llvm::Function& function, const llvm::TargetMachine& machine) {
  // Our branches skip slow work, such as a division, which must not be computed just in case.
  const auto keep_branches = llvm::SimplifyCFGOptions().speculateBlocks(false);
  llvm::legacy::FunctionPassManager passes(function.getParent());
  passes.add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createCFGSimplificationPass(keep_branches));
  if (function.getInstructionCount() <= max_instructions_for_hoisting)
    passes.add(llvm::createLICMPass());
  passes.add(llvm::createEarlyCSEPass());
  passes.add(llvm::createDeadCodeEliminationPass());
  passes.doInitialization();
  passes.run(function);
  passes.doFinalization();
}

}  // namespace

Machine::Machine(const Target& target) {
  const llvm::Triple triple(target.triple);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  machine_.reset(find_target(triple).createTargetMachine(
      triple, target.cpu, target.features, options, llvm::Reloc::PIC_, llvm::CodeModel::Small,
      llvm::CodeGenOptLevel::Default));
}

Machine::~Machine() = default;

void Machine::optimize(llvm::Module& module) {
  module.setTargetTriple(machine_->getTargetTriple());
  module.setDataLayout(machine_->createDataLayout());
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("target-cpu", machine_->getTargetCPU());
    function.addFnAttr("target-features", machine_->getTargetFeatureString());
    function.addFnAttr("prefer-vector-width", "512");
  }

  llvm::Function& kernel = *module.getFunction(abi::entry_symbol);
  if (kernel.getInstructionCount() > max_instructions_in_one_piece)
    outline_parts(kernel, max_instructions_for_hoisting);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) clean_up(function, *machine_);
  }

  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() != llvm::Intrinsic::masked_store) continue;
    for (llvm::User* call : llvm::make_early_inc_range(function.users())) {
      scalarize_store_of_one_lane(*llvm::cast<llvm::CallInst>(call));
    }
  }
}

std::string Machine::emit_object(llvm::Module& module) {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine_->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    throw CompileError("this build of LLVM cannot write objects for " +
                       module.getTargetTriple().str());
  }
  passes.run(module);
  return std::string(object);
}

}  // namespace tw::cpu
