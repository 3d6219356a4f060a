# The runtime's archive, and the files through which users' builds find it.
include(CMakePackageConfigHelpers)
install(TARGETS rootwalk_runtime EXPORT rootwalk)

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
