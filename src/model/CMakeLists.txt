tilewright_layer(model
  SOURCES
    checks/actor.cpp
    checks/finding_log.cpp
    checks/global_races.cpp
    checks/local_races.cpp
    checks/race.cpp
    checks/undefined_bytes.cpp
    checks/undefined_stores.cpp
    core.cpp
    isa/region.cpp
    launch.cpp
    machine/buffers.cpp
    machine/core_state.cpp
    machine/element_access.cpp
    machine/executor.cpp
    machine/global_memory.cpp
    machine/pipes.cpp
    machine/placement.cpp
    machine/polling.cpp
    machine/sync_findings.cpp
  USES chip support)

add_subdirectory(profiling)
add_subdirectory(tiles)
add_subdirectory(timing)
add_subdirectory(units)
