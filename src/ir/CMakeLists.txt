tilewright_layer(ir MLIR
  SOURCES
    diagnostics.cpp
    tile/dialect.cpp
    tile/kernel.cpp
    tile/types.cpp
    tile/verify_compute.cpp
    tile/verify_memory.cpp
    tile/verify_shape.cpp
  USES support
  LINKS MLIRFuncDialect MLIRSCFDialect MLIRParser MLIRTransforms LLVMSupport)
tilewright_dialect(tw_ir tile)
