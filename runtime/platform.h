// What the tool and the runtime need to know of the machine that they are running on.
//
// rootwalk compiles on any machine, but the code is always for x86-64 Linux, and only there is
// ROOTWALK_CAN_RUN defined. CMake reads this file too. Where the macro is missing it leaves out the
// collector and the loader, and `rootwalk run` reports an error instead.
#pragma once

#if defined(__x86_64__) && defined(__linux__)
#define ROOTWALK_CAN_RUN
#endif

namespace rootwalk::runtime {

// A path that opens this process's executable, perhaps through a link. The runtime reads names from
// that file, and the tool finds the runtime's archive beside it. Only Linux is asked.
const char* executable_path();

}  // namespace rootwalk::runtime
