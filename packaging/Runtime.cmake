# The archives of the runtime and of the root walk alone, and the files through which users' builds
# find them.
include(CMakePackageConfigHelpers)
install(TARGETS rootwalk_runtime rootwalk_roots EXPORT rootwalk)

# The runtime is written in C++, but a program in C must be able to link it.
set(runtime_needs stdc++ m)
if("c++" IN_LIST CMAKE_CXX_IMPLICIT_LINK_LIBRARIES)
  set(runtime_needs c++ m)
endif()

# For CMake: rootwalk::rootwalk, rootwalk::runtime and rootwalk::roots. Every release can stand in
# for earlier ones.
foreach(name runtime roots)
  set_target_properties(rootwalk_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(rootwalk_${name}
    INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(rootwalk_${name} INTERFACE "$<INSTALL_INTERFACE:${runtime_needs}>")
endforeach()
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
function(install_package_file package archive description)
  configure_file(rootwalk.pc.in ${package}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${package}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
install_package_file(rootwalk rootwalk_runtime
  "The moving garbage collector that programs compiled by rootwalk link")
install_package_file(rootwalk-roots rootwalk_roots
  "A walk of the roots in LLVM's stack maps, for a collector of your own")
