tilewright_layer(support
  SOURCES environment.cpp error.cpp files.cpp
  PUBLIC_HEADERS element_type.h error.h)
