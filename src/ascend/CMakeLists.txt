tilewright_layer(ascend MLIR
  SOURCES
    bounds.cpp
    dead_tiles.cpp
    legalize.cpp
    lower_cast.cpp
    lower_control.cpp
    lower_debug.cpp
    lower_elementwise.cpp
    lower_kernel.cpp
    lower_memory.cpp
    lower_reduction.cpp
    lower_scalar.cpp
    lower_shape.cpp
    lowering.cpp
    pipeline.cpp
    scalar_builder.cpp
    tile_builder.cpp
    window.cpp
  USES ir)
