rootwalk_library(viz rootwalk_pipeline nlohmann_json::nlohmann_json)

# These hold the JSON library, which is slow to optimize; see rootwalk_optimize_less.
set_source_files_properties(json.cpp explorer/page.cpp run/recording.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

file(GLOB assets CONFIGURE_DEPENDS explorer/script/*.js explorer/styles/*.css)
set(embed ${PROJECT_SOURCE_DIR}/cmake/EmbedExplorer.cmake)
add_custom_command(OUTPUT assets.cpp DEPENDS ${assets} ${embed}
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/explorer -DOUTPUT=assets.cpp
    -P ${embed})
target_sources(rootwalk_viz PRIVATE assets.cpp)
