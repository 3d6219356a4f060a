# cmake -DFOLDER=viz/explorer -DOUTPUT=FILE.cpp -P EmbedExplorer.cmake
#
# Defines the two strings that viz/explorer/page.h declares. The page is one file, so the
# script's modules become one module: they are put end to end without their imports, in alphabetical
# order but with main.js last. So no two may define the same name.
function(join result)
  foreach(path ${ARGN})
    file(READ ${path} text)
    string(REGEX REPLACE "\nimport [^;]*;" "" text "${text}")
    string(APPEND whole "${text}")
  endforeach()
  set(${result} "${whole}" PARENT_SCOPE)
endfunction()

file(GLOB sheets ${FOLDER}/styles/*.css)
file(GLOB modules ${FOLDER}/script/*.js)
list(REMOVE_ITEM modules ${FOLDER}/script/main.js)
join(styles ${sheets})
join(script ${modules} ${FOLDER}/script/main.js)

file(WRITE ${OUTPUT} "#include <string_view>
namespace rootwalk::viz {
extern const std::string_view page_styles = R\"embedded(${styles})embedded\";
extern const std::string_view page_script = R\"embedded(${script})embedded\";
}
")
