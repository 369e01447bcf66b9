tilewright_layer(chip
  SOURCES chip.cpp describe.cpp instructions.cpp
  USES support)
