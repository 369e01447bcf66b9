add_library(tw_pto_generator OBJECT generator.cpp)
target_include_directories(tw_pto_generator PUBLIC .)
target_link_libraries(tw_pto_generator PUBLIC tw_ascend)
tilewright_use_mlir(tw_pto_generator)

add_library(tw_random_sync OBJECT random_sync.cpp)
target_link_libraries(tw_random_sync PUBLIC tw_ascend tw_interpreter)
tilewright_use_mlir(tw_random_sync)

add_executable(tilewright-random-sync)
target_link_libraries(tilewright-random-sync PRIVATE tw_random_sync tw_pto_generator)

tilewright_pytest(sync)
