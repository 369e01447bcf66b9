tilewright_layer(interpreter MLIR
  SOURCES
    arithmetic.cpp
    cores.cpp
    dataflow.cpp
    format.cpp
    modes.cpp
    names.cpp
    placement.cpp
    run.cpp
    scalar_steps.cpp
    sync_steps.cpp
    tile_steps.cpp
    translate.cpp
    translate_control.cpp
    translate_instruction.cpp
    translate_memory.cpp
    translate_queue.cpp
    translate_scalar.cpp
    translate_sync.cpp
    translator.cpp
    view_steps.cpp
  USES ir model)
