# cmake -DFOLDER=viz/explorer -DOUTPUT=FILE.cpp -P EmbedExplorer.cmake
#
# Defines what viz/explorer/assets.h declares. The script's modules become one module: they are put
# end to end without their imports, with main.js last. So no two may define the same name.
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

file(WRITE ${OUTPUT} "#include \"viz/explorer/assets.h\"
const std::string_view rootwalk::viz::assets::styles = R\"embedded(${styles})embedded\";
const std::string_view rootwalk::viz::assets::script = R\"embedded(${script})embedded\";
")
