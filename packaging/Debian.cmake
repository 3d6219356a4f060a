# The Debian package, which `cpack` makes of what `cmake --install` installs.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_CONTACT "The rootwalk project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION
  "rootwalk reads LLVM IR, rewrites calls into statepoints, lowers them to x86-64,
writes LLVM-format stack maps, runs the result under a collector that moves
everything, and draws every stage. It comes with a book and graded exercises.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/DebianLayout.cmake)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# `build` and `learn` run a C++ compiler, and `viz` runs dot. Only users' own C needs clang.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "g++ | clang, graphviz")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS clang)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb, llvm-22")
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()

include(CPack)
