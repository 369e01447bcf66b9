tilewright_layer(chip
  SOURCES chip.cpp describe.cpp
  USES support)
