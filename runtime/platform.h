// Whether this machine can run compiled programs. rootwalk compiles on any machine, but the code is
// always for x86-64 Linux.
//
// CMake reads this file too. Where the macro is missing it leaves out the collector and the loader,
// and pipeline/run.cpp, their only caller, reports an error instead.
#pragma once

#if defined(__x86_64__) && defined(__linux__)
#define ROOTWALK_CAN_RUN
#endif
