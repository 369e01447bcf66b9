add_library(tw_random_check OBJECT ../sync/generator.cpp random_check.cpp)
target_include_directories(tw_random_check PRIVATE ../sync)
target_link_libraries(tw_random_check PUBLIC tw_ascend tw_interpreter)
tilewright_use_mlir(tw_random_check)

add_executable(tilewright-random-check)
target_link_libraries(tilewright-random-check PRIVATE tw_random_check)

tilewright_pytest(check)
