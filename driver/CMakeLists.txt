find_package(Threads REQUIRED)
rootwalk_library(driver
  rootwalk_ir rootwalk_runtime rootwalk_passes rootwalk_isel rootwalk_regalloc rootwalk_emit
  rootwalk_viz fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(rootwalk_driver PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

file(RELATIVE_PATH libraries_from_tool ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(rootwalk_driver PRIVATE
  ROOTWALK_VERSION="${PROJECT_VERSION}" ROOTWALK_LIBRARIES_FROM_TOOL="${libraries_from_tool}")

add_executable(rootwalk main.cpp)
target_link_libraries(rootwalk PRIVATE rootwalk_driver)
set_target_properties(rootwalk PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

install(TARGETS rootwalk rootwalk_runtime)
install(FILES ${PROJECT_SOURCE_DIR}/runtime/rootwalk.h TYPE INCLUDE)
