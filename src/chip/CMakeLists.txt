tilewright_layer(chip
  SOURCES chip.cpp cube_costs.cpp describe.cpp fix.cpp instructions.cpp memories.cpp rules.cpp
    timing.cpp
  USES support)
