# CPack runs this on the staged files, to put them where and how Debian's tools expect them.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

file(RENAME ${share}/doc/rootwalk/LICENSE ${share}/doc/rootwalk/copyright)
file(CREATE_LINK copyright ${share}/doc/rootwalk/LICENSE SYMBOLIC)
file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
if(EXISTS ${share}/man/man1/rootwalk.1)
  execute_process(COMMAND gzip -9n ${share}/man/man1/rootwalk.1 COMMAND_ERROR_IS_FATAL ANY)
endif()
