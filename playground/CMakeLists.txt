# The playground, which is built only by Emscripten: see the preset `playground`.

# child.cpp stands in for processes, and only answers in IR are graded here.
foreach(pair "system;/process\\.cpp$" "course;/(drills|random|steps)/|/workspace\\.cpp$")
  list(POP_FRONT pair name pattern)
  get_target_property(sources rootwalk_${name} SOURCES)
  list(FILTER sources EXCLUDE REGEX ${pattern})
  set_property(TARGET rootwalk_${name} PROPERTY SOURCES ${sources})
endforeach()

target_compile_options(asmjit PRIVATE -w -O1)

# Of the driver it takes the options and the recorder. What only the commands use is never linked.
add_executable(rootwalk_engine engine.cpp child.cpp ../driver/grammar.cpp ../driver/recorder.cpp)
target_link_libraries(rootwalk_engine PRIVATE rootwalk_course)
rootwalk_compile_together(engine)
set_target_properties(rootwalk_engine PROPERTIES OUTPUT_NAME engine SUFFIX .mjs
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/child.js)
# With the stack at the bottom of memory, an overflow traps instead of overwriting data.
target_link_options(rootwalk_engine PRIVATE --no-entry -sENVIRONMENT=worker -sASSERTIONS=0
  -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=1GB -sSTACK_SIZE=4MB -Wl,--stack-first,--fatal-warnings
  -sEXPORTED_RUNTIME_METHODS=stringToNewUTF8,UTF8ToString -sEXPORTED_FUNCTIONS=_answer,_be_child
  --js-library=${CMAKE_CURRENT_SOURCE_DIR}/child.js
  -Wl,--wrap=exit,--wrap=_exit,--wrap=_Exit,--wrap=atexit,--wrap=setitimer,--wrap=pthread_kill)

set(licences ${fmt_LICENCE} ${asmjit_LICENCE} ${nlohmann_json_LICENCE}
  ${EMSCRIPTEN_ROOT_PATH}/LICENSE ${EMSCRIPTEN_ROOT_PATH}/system/lib/libc/musl/COPYRIGHT
  ${EMSCRIPTEN_ROOT_PATH}/system/lib/libcxx/LICENSE.TXT)
file(GLOB inputs CONFIGURE_DEPENDS *.js *.json *.html *.css script/* licences/*
  ../viz/explorer/script/* ../viz/explorer/styles/* ../tutorials/examples/*.ll)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/page/index.html DEPENDS rootwalk_engine ${inputs}
  COMMAND node ${CMAKE_CURRENT_SOURCE_DIR}/bundle.js $<TARGET_FILE:rootwalk_engine>
    ${PROJECT_BINARY_DIR}/page ${licences})
add_custom_target(page ALL DEPENDS ${PROJECT_BINARY_DIR}/page/index.html)
