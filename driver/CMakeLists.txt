find_package(Threads REQUIRED)
rootwalk_library(driver rootwalk_viz rootwalk_random Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(rootwalk_driver PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

file(RELATIVE_PATH libraries_from_tool ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(rootwalk_driver PRIVATE
  ROOTWALK_VERSION="${PROJECT_VERSION}" ROOTWALK_LIBRARIES_FROM_TOOL="${libraries_from_tool}")

# The course travels inside the tool: see learn/course/material.h.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB material CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*/steps/*.cpp
  ${root}/tutorials/exercises/*.ll ${root}/tutorials/exercises/*.md ${root}/tutorials/exercises/*/*)
list(FILTER material EXCLUDE REGEX "/[.#]|~$")
list(APPEND material ${rootwalk_step_headers})
list(TRANSFORM material PREPEND ${root}/ OUTPUT_VARIABLE material_files)
set(material_source ${CMAKE_CURRENT_BINARY_DIR}/all_material.cpp)
add_custom_command(OUTPUT ${material_source}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${material}" -DOUTPUT=${material_source}
    -P driver/learn/material.cmake
  DEPENDS learn/material.cmake ${material_files} WORKING_DIRECTORY ${root} VERBATIM)
target_sources(rootwalk_driver PRIVATE ${material_source})

add_executable(rootwalk main.cpp)
target_link_libraries(rootwalk PRIVATE rootwalk_driver)
set_target_properties(rootwalk PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Loading the shared C++ library takes a fifth of a small file's run. The unwinder stays shared,
# so that the tool and whatever it loads have the same one.
include(CheckLinkerFlag)
check_linker_flag(CXX "-static-libstdc++;LINKER:--as-needed" can_link_statically)
if(can_link_statically AND NOT ROOTWALK_SANITIZE)
  target_link_options(rootwalk PRIVATE -static-libstdc++ LINKER:--as-needed)
  if(fmt_VERSION MATCHES "^9\\.")
    target_sources(rootwalk PRIVATE ${PROJECT_SOURCE_DIR}/cmake/fmt_in_tool.cpp)
  endif()
endif()

# The tool writes its own manual page, so a cross build has one only if it has an emulator.
if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  add_custom_command(TARGET rootwalk POST_BUILD
    COMMAND rootwalk --manual-page > rootwalk.1 WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
endif()
