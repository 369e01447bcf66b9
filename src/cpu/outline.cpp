// Cuts a long unrolled kernel into functions, since the time to allocate registers grows with the
// square of a function's length.
//
//   before: kernel { for block { a; b; c; d } }
//   after:  kernel { for block { part(); part.1() } }   part { a; b }   part.1 { c; d }
//
// A part is a run of basic blocks that is entered only at its first. The blocks still stand in the
// order of the structured code that they came from, so such runs are long.

#include "cpu/outline.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Function.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

namespace tw::cpu {
namespace {

using Blocks = llvm::SmallVector<llvm::BasicBlock*>;

void split_long_blocks(llvm::Function& function, unsigned max_instructions) {
  llvm::SmallVector<llvm::Instruction*> cuts;
  // The entry block stays whole, as it lays out the stack frame.
  for (llvm::BasicBlock& block : llvm::drop_begin(function)) {
    unsigned length = 0;
    for (llvm::Instruction& instruction : llvm::make_range(block.getFirstNonPHIIt(), block.end())) {
      if (++length % max_instructions == 0) cuts.push_back(&instruction);
    }
  }
  // From the last to the first, each instruction moves once.
  for (llvm::Instruction* cut : llvm::reverse(cuts)) cut->getParent()->splitBasicBlock(cut);
}

class Layout {
 public:
  explicit Layout(llvm::Function& function) : blocks_(llvm::make_pointer_range(function)) {
    for (const auto [position, block] : llvm::enumerate(blocks_)) positions_[block] = position;
  }

  llvm::SmallVector<Blocks> parts(unsigned max_instructions) const {
    llvm::SmallVector<Blocks> parts;
    for (size_t first = 1; first < blocks_.size();) {
      const Run run = longest_run(first, max_instructions);
      // A short one, such as the head of a long loop, is not worth a call.
      if (run.instructions >= max_instructions / 8)
        parts.emplace_back(llvm::ArrayRef(blocks_).slice(first, run.blocks));
      first += std::max<size_t>(run.blocks, 1);
    }
    return parts;
  }

 private:
  struct Run {
    size_t blocks = 0;
    size_t instructions = 0;
  };

  Run longest_run(size_t first, unsigned max_instructions) const {
    Run longest;
    size_t instructions = 0;
    size_t last_latch = first;
    for (size_t last = first; last < blocks_.size(); ++last) {
      instructions += blocks_[last]->size();
      if (instructions > max_instructions) break;
      for (const llvm::BasicBlock* predecessor : llvm::predecessors(blocks_[last])) {
        const size_t from = positions_.at(predecessor);
        if (from < first && last != first) return longest;
        last_latch = std::max(last_latch, from);
      }
      if (last_latch <= last) longest = {last - first + 1, instructions};
    }
    return longest;
  }

  Blocks blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, size_t> positions_;
};

}  // namespace

void outline_parts(llvm::Function& function, unsigned max_instructions) {
  llvm::EliminateUnreachableBlocks(function);
  split_long_blocks(function, max_instructions / 2);
  const llvm::CodeExtractorAnalysisCache analysis(function);
  for (const Blocks& part : Layout(function).parts(max_instructions))
    llvm::CodeExtractor(part).extractCodeRegion(analysis);
}

}  // namespace tw::cpu
