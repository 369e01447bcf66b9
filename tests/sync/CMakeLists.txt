add_library(tw_random_sync OBJECT generator.cpp random_sync.cpp)
target_link_libraries(tw_random_sync PUBLIC tw_ascend tw_interpreter)
tilewright_use_mlir(tw_random_sync)

add_executable(tilewright-random-sync)
target_link_libraries(tilewright-random-sync PRIVATE tw_random_sync)

tilewright_pytest(sync)
