// Whether the machine that the tool is built for can run the code that the tool makes.
//
// rootwalk compiles on any machine, but the code is always for x86-64 Linux, and only there is
// ROOTWALK_CAN_RUN defined. CMake reads this file too. On a Mac, say, it leaves out runtime/linux/
// and the stubs in assembly. Then `rootwalk run` simulates, and nothing can be linked.
#pragma once

#if defined(__x86_64__) && defined(__linux__)
#define ROOTWALK_CAN_RUN
#endif

namespace rootwalk::runtime {

#ifdef ROOTWALK_CAN_RUN
inline constexpr bool can_run_natively = true;
#else
inline constexpr bool can_run_natively = false;
#endif

}  // namespace rootwalk::runtime
