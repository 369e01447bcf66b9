add_library(tw_random_check OBJECT random_check.cpp)
target_link_libraries(tw_random_check PUBLIC tw_ascend tw_interpreter tw_pto_generator)
tilewright_use_mlir(tw_random_check)

add_executable(tilewright-random-check)
target_link_libraries(tilewright-random-check PRIVATE tw_random_check tw_pto_generator)

tilewright_pytest(check)
