rootwalk_library(course rootwalk_viz rootwalk_system)
rootwalk_optimize_less(course)
target_compile_definitions(rootwalk_course PRIVATE ROOTWALK_VERSION="${PROJECT_VERSION}")

# The course travels inside the tool: see Material in exercises.h.
set(root ${PROJECT_SOURCE_DIR})
file(GLOB material CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*/steps/*.cpp
  ${root}/tutorials/exercises/*.ll ${root}/tutorials/exercises/*.md ${root}/tutorials/exercises/*/*)
list(FILTER material EXCLUDE REGEX "/[.#]|~$")
list(APPEND material ${rootwalk_step_headers})
list(TRANSFORM material PREPEND ${root}/ OUTPUT_VARIABLE material_files)
set(material_source ${CMAKE_CURRENT_BINARY_DIR}/all_material.cpp)
add_custom_command(OUTPUT ${material_source}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${material}" -DOUTPUT=${material_source}
    -P course/material.cmake
  DEPENDS material.cmake ${material_files} WORKING_DIRECTORY ${root} VERBATIM)
target_sources(rootwalk_course PRIVATE ${material_source})

