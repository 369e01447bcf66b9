tilewright_layer(ir MLIR
  SOURCES
    diagnostics.cpp
    pto/dialect.cpp
    pto/instruction.cpp
    pto/types.cpp
    pto/verify_instruction.cpp
    pto/verify_memory.cpp
    tile/dialect.cpp
    tile/kernel.cpp
    tile/types.cpp
    tile/verify_compute.cpp
    tile/verify_memory.cpp
    tile/verify_shape.cpp
  USES chip support
  LINKS MLIRArithDialect MLIRFuncDialect MLIRSCFDialect MLIRParser MLIRTransforms LLVMSupport)
tilewright_dialect(tw_ir tile)
tilewright_dialect(tw_ir pto)
