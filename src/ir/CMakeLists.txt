tilewright_layer(ir MLIR
  SOURCES
    diagnostics.cpp
    early_uses.cpp
    local/dialect.cpp
    local/verify.cpp
    outline.cpp
    pto/attributes.cpp
    pto/checker.cpp
    pto/cores.cpp
    pto/dialect.cpp
    pto/instruction.cpp
    pto/instruction_ops.cpp
    pto/kernels.cpp
    pto/limits.cpp
    pto/module.cpp
    pto/normalize.cpp
    pto/ops.cpp
    pto/queues.cpp
    pto/synonyms.cpp
    pto/syntax_instruction.cpp
    pto/syntax_memory.cpp
    pto/syntax_sync.cpp
    pto/types.cpp
    pto/verify_instruction.cpp
    pto/verify_memory.cpp
    pto/verify_rearranging.cpp
    pto/verify_sync.cpp
    pto/verify_transfer.cpp
    source_text.cpp
    tile/as_bits.cpp
    tile/dialect.cpp
    tile/kernel.cpp
    tile/op_maker.cpp
    tile/origins.cpp
    tile/types.cpp
    tile/verify_compute.cpp
    tile/verify_memory.cpp
    tile/verify_shape.cpp
  USES chip support
  LINKS MLIRArithDialect MLIRFuncDialect MLIRMathDialect MLIRSCFDialect MLIRParser MLIRTransforms
        LLVMSupport)
tilewright_dialect(tw_ir tile)
tilewright_dialect(tw_ir local)
tilewright_dialect(tw_ir pto)
tilewright_tablegen(tw_ir pto/instruction_ops.td pto/instruction_ops.h.inc --gen-op-decls)
tilewright_tablegen(tw_ir pto/instruction_ops.td pto/instruction_ops.cpp.inc --gen-op-defs)
