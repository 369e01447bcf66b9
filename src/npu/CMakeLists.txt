tilewright_layer(npu MLIR
  SOURCES acl.cpp bisheng.cpp cann.cpp card.cpp cc.cpp errors.cpp launcher.cpp stream.cpp
  USES toolchain)
target_include_directories(tw_npu PRIVATE ${PROJECT_SOURCE_DIR}/include)
