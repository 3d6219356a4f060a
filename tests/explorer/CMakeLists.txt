# These run on Node.js, with the packages that scripts/setup installs. They record runs, whose
# faults a sanitizer would take for its own.
if(NOT ROOTWALK_SANITIZE)
  file(GLOB packages CONFIGURE_DEPENDS node_modules/playwright-core)
  foreach(suite commands page firefox truth passages)
    add_test(NAME Explorer.${suite} COMMAND node --test ${CMAKE_CURRENT_SOURCE_DIR}/${suite}.test.js)
    set_tests_properties(Explorer.${suite} PROPERTIES
      ENVIRONMENT ROOTWALK_TOOL=$<TARGET_FILE:rootwalk>)
    if(NOT packages)
      set_tests_properties(Explorer.${suite} PROPERTIES DISABLED ON)
    endif()
  endforeach()
endif()
