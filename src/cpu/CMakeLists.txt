llvm_map_components_to_libnames(llvm_libraries
  AArch64CodeGen AArch64Desc AArch64Info X86CodeGen X86Desc X86Info
  ExecutionEngine RuntimeDyld ScalarOpts TargetParser TransformUtils)

tilewright_layer(cpu MLIR
  SOURCES
    codegen/casts.cpp
    codegen/code.cpp
    codegen/evaluator.cpp
    codegen/frame.cpp
    codegen/lanewise.cpp
    codegen/lookahead.cpp
    codegen/lower.cpp
    codegen/math.cpp
    codegen/memory.cpp
    codegen/nest.cpp
    codegen/operations.cpp
    codegen/reduction.cpp
    codegen/tensor.cpp
    codegen/transpose.cpp
    executable.cpp
    loader.cpp
    machine.cpp
    matmul/extents.cpp
    matmul/feed.cpp
    matmul/matmul.cpp
    matmul/multiplier.cpp
    matmul/packed.cpp
    matmul/product.cpp
    matmul/thin.cpp
    outline.cpp
    pipeline.cpp
    schedule.cpp
    services/control.cpp
    services/numeric.cpp
    services/windows.cpp
    target.cpp
  USES ir
  LINKS
    MLIRArithToLLVM MLIRControlFlowToLLVM MLIRMathToLLVM MLIRSCFToControlFlow MLIRVectorToLLVM
    MLIRBuiltinToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation ${llvm_libraries})
