// LLVM's optimiser and code generator, set up for one target.
#pragma once

#include <memory>
#include <string>

#include "cpu/target.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace tw::cpu {

class Machine {
 public:
  explicit Machine(const Target& target);
  ~Machine();

  void optimize(llvm::Module& module);
  std::string emit_object(llvm::Module& module);

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace tw::cpu
