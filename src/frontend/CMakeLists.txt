tilewright_layer(frontend MLIR
  SOURCES arithmetic.cpp builder.cpp control.cpp memory.cpp shapes.cpp
  USES ir)
