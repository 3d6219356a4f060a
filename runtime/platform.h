// Whether the machine that the tool is built for can run the code that the tool makes.
//
// rootwalk compiles on any machine, but the code is always for x86-64 Linux, and only there is
// ROOTWALK_CAN_RUN defined. CMake reads this file too. On a Mac, say, it leaves out the collector
// and the loader: `rootwalk build -c` works, and `rootwalk run` reports an error.
#pragma once

#if defined(__x86_64__) && defined(__linux__)
#define ROOTWALK_CAN_RUN
#endif
