# A sanitized build is not for installing.
if(ROOTWALK_SANITIZE)
  return()
endif()

set(cases prefix)
find_program(DPKG_DEB dpkg-deb)
if(DPKG_DEB)
  list(APPEND cases package)
endif()
foreach(case ${cases})
  add_test(NAME Install.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_test
    ${case} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  # Both write the build folder's list of installed files.
  set_tests_properties(Install.${case} PROPERTIES LABELS install RESOURCE_LOCK manifest)
endforeach()

foreach(shell bash zsh fish)
  add_test(NAME Completion.${shell} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/completion_test
    ${shell} $<TARGET_FILE:rootwalk>)
  set_tests_properties(Completion.${shell} PROPERTIES LABELS install SKIP_RETURN_CODE 77)
endforeach()
