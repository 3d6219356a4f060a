rootwalk_library(driver rootwalk_course)
target_link_libraries(rootwalk_driver PRIVATE CLI11::CLI11)
rootwalk_optimize_less(driver)

file(RELATIVE_PATH libraries_from_tool ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(rootwalk_driver PRIVATE
  ROOTWALK_VERSION="${PROJECT_VERSION}" ROOTWALK_LIBRARIES_FROM_TOOL="${libraries_from_tool}")

# The runtime's headers as strings, for clang.cpp.
foreach(name rootwalk rootwalk_roots)
  set(header ${PROJECT_SOURCE_DIR}/runtime/${name}.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} header_text)
  file(CONFIGURE OUTPUT ${name}_h.inc CONTENT "R\"header(@header_text@)header\"\n" @ONLY)
endforeach()
target_include_directories(rootwalk_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(rootwalk main.cpp)
target_link_libraries(rootwalk PRIVATE rootwalk_driver)
set_target_properties(rootwalk PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The tool writes its own manual page, so a cross build has one only if it has an emulator.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(TARGET rootwalk POST_BUILD
    COMMAND rootwalk --manual-page > rootwalk.1 WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
