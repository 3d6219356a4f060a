# The options that all of the project's own code is compiled with.
add_library(rootwalk_options INTERFACE)
target_include_directories(rootwalk_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(rootwalk_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare>)

# rootwalk_library(NAME [LIBRARY...]) makes the static library rootwalk_NAME of every source file
# below the current folder.
function(rootwalk_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.S)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(rootwalk_${name} STATIC ${sources})
  target_link_libraries(rootwalk_${name} PUBLIC rootwalk_options ${ARGN})
endfunction()
