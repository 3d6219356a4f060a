# The options that all of the project's own code is compiled with.
add_library(rootwalk_options INTERFACE)
target_include_directories(rootwalk_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(rootwalk_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare>)
# A switch that forgets an opcode must not compile, even where other warnings are let through.
if(NOT CMAKE_COMPILE_WARNING_AS_ERROR)
  target_compile_options(rootwalk_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Werror=switch>)
endif()

if(ROOTWALK_SANITIZE)
  # The runtime is left plain: it is linked into users' programs, and reads other functions' frames.
  set(sanitizers -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr,function
    -fno-sanitize-recover=all)
  set(is_runtime $<STREQUAL:$<TARGET_PROPERTY:NAME>,rootwalk_runtime>)
  target_compile_options(rootwalk_options INTERFACE "$<$<NOT:${is_runtime}>:${sanitizers}>")
  target_link_options(rootwalk_options INTERFACE -fsanitize=address,undefined)

  # Most of an unoptimized build's time would go on reading these. The other builds do without, so
  # that they notice a missing #include.
  foreach(header algorithm functional optional span string unordered_map vector)
    target_precompile_headers(rootwalk_options INTERFACE
      "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:${is_runtime}>>:<${header}$<ANGLE-R>>")
  endforeach()
endif()

# rootwalk_library(NAME [LIBRARY...]) makes the static library rootwalk_NAME of every source file
# below the current folder.
function(rootwalk_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.S)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(rootwalk_${name} STATIC ${sources})
  target_link_libraries(rootwalk_${name} PUBLIC $<BUILD_INTERFACE:rootwalk_options> ${ARGN})
endfunction()

# For a library whose speed is of no account, so that the tool builds sooner. -O0 would be sooner
# still, but the linker keeps just one copy of each template, and the compiler's might be this one.
function(rootwalk_optimize_less name)
  target_compile_options(rootwalk_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
endfunction()
