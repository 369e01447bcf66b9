tilewright_layer(support
  SOURCES environment.cpp error.cpp files.cpp npy.cpp npy_header.cpp
  PUBLIC_HEADERS element_type.h error.h)
