add_library(tw_opt OBJECT opt.cpp)
target_link_libraries(tw_opt PUBLIC tw_ascend tw_ir MLIROptLib)
tilewright_use_mlir(tw_opt)

llvm_map_components_to_libnames(llvm_libraries remarks support)
add_executable(tilewright-opt)
target_link_libraries(tilewright-opt PRIVATE tw_opt ${llvm_libraries})
