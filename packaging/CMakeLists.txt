# What `cmake --install` puts in a prefix. Nothing installed knows the prefix's path, so it can be
# moved. docs/install.md lists the result.
set(root ${PROJECT_SOURCE_DIR})
set(data ${CMAKE_INSTALL_DATADIR})

# The tool and the public headers.
install(TARGETS rootwalk EXPORT rootwalk)
install(FILES ${root}/runtime/rootwalk.h ${root}/runtime/rootwalk_roots.h TYPE INCLUDE)
foreach(header ${rootwalk_step_headers})
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${root}/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/rootwalk/${folder})
endforeach()

if(ROOTWALK_CAN_RUN)  # Elsewhere the archive holds no collector.
  include(Runtime.cmake)
endif()

# The book and the manual keep the project's layout, so that their links to each other work. What
# users compile is not among them, since small systems leave documentation out. Readers work in
# tutorials/examples/, so only sources are taken from there.
install(DIRECTORY ${root}/tutorials/examples DESTINATION ${data}/rootwalk
  FILES_MATCHING PATTERN *.ll PATTERN *.c PATTERN *.sprig)
install(DIRECTORY ${root}/docs/your-collector DESTINATION ${data}/rootwalk/examples)
install(DIRECTORY ${root}/tutorials/exercises DESTINATION ${data}/rootwalk)
install(FILES ${root}/README.md ${root}/CHANGELOG.md ${root}/LICENSE TYPE DOC)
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
