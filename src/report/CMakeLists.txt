set(bundle ${CMAKE_CURRENT_BINARY_DIR}/generated/page.inc)
file(GLOB page_files CONFIGURE_DEPENDS page/*)
add_custom_command(OUTPUT ${bundle}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${bundle} -P ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake
  DEPENDS bundle.cmake ${page_files}
  COMMENT "Bundling the report's page")

tilewright_layer(report
  SOURCES advice.cpp findings.cpp html.cpp json.cpp page_data.cpp page_events.cpp roofline.cpp
    summary.cpp trace.cpp ${bundle}
  USES model)
target_link_libraries(tw_report PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(tw_report SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
