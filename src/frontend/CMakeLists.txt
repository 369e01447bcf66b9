tilewright_layer(frontend MLIR
  SOURCES arithmetic.cpp builder.cpp control.cpp functions.cpp local_builder.cpp memory.cpp
          revising.cpp shapes.cpp unused.cpp
  USES ir)
