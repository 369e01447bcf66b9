tilewright_layer(support
  SOURCES environment.cpp error.cpp files.cpp literal.cpp npy.cpp npy_header.cpp
  PUBLIC_HEADERS element_type.h error.h operand.h)
