# What `cmake --install` puts in a prefix. Nothing installed knows the prefix's path, so it can be
# moved. docs/install.md lists the result.
include(CMakePackageConfigHelpers)
set(root ${PROJECT_SOURCE_DIR})
set(data ${CMAKE_INSTALL_DATADIR})

# The tool, the runtime and the public headers.
install(TARGETS rootwalk rootwalk_runtime EXPORT rootwalk)
install(FILES ${root}/runtime/rootwalk.h TYPE INCLUDE)
foreach(header ${rootwalk_step_headers})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${root}/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/rootwalk/${folder})
endforeach()

# The runtime is written in C++, but a program in C must be able to link it.
set(runtime_needs stdc++ m)
if("c++" IN_LIST CMAKE_CXX_IMPLICIT_LINK_LIBRARIES)
  set(runtime_needs c++ m)
endif()

# For CMake: rootwalk::rootwalk and rootwalk::runtime. Every release can stand in for earlier ones.
set_target_properties(rootwalk_runtime PROPERTIES EXPORT_NAME runtime)
target_include_directories(rootwalk_runtime
  INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(rootwalk_runtime INTERFACE "$<INSTALL_INTERFACE:${runtime_needs}>")
write_basic_package_version_file(rootwalk-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT rootwalk NAMESPACE rootwalk:: FILE rootwalk-config.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/rootwalk)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rootwalk-config-version.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/rootwalk)

# For pkg-config.
foreach(folder INCLUDEDIR DATADIR)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${folder} BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
    OUTPUT_VARIABLE ${folder}_FROM_LIBDIR)
endforeach()
list(JOIN runtime_needs " -l" runtime_flags)
configure_file(rootwalk.pc.in rootwalk.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/rootwalk.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The book and the manual keep the project's layout, so that their links to each other work. What
# users compile is not among them, since small systems leave documentation out. Readers work in
# tutorials/examples/, so only sources are taken from there.
install(DIRECTORY ${root}/tutorials/examples DESTINATION ${data}/rootwalk
  FILES_MATCHING PATTERN *.ll PATTERN *.c)
install(DIRECTORY ${root}/tutorials/exercises DESTINATION ${data}/rootwalk)
install(FILES ${root}/README.md ${root}/LICENSE TYPE DOC)
install(DIRECTORY ${root}/docs TYPE DOC)
install(DIRECTORY ${root}/tutorials TYPE DOC
  PATTERN examples EXCLUDE PATTERN exercises EXCLUDE PATTERN site EXCLUDE)

# The tool holds its libraries' code, so their licences go with it.
foreach(library ${rootwalk_libraries})
  install(FILES ${${library}_LICENCE} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licences/${library})
endforeach()

install(FILES ${PROJECT_BINARY_DIR}/rootwalk.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 OPTIONAL)
install(FILES completion.bash DESTINATION ${data}/bash-completion/completions RENAME rootwalk)
install(FILES completion.zsh DESTINATION ${data}/zsh/site-functions RENAME _rootwalk)
install(FILES completion.fish DESTINATION ${data}/fish/vendor_completions.d RENAME rootwalk.fish)

include(Debian.cmake)
