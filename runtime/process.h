// The state that every part of the runtime shares: the options of this run, and its event sink.
#pragma once

#include "runtime/options.h"

namespace rootwalk::runtime {

// The process's one T. It is never destroyed, because a program may still allocate while it exits.
template <typename T>
T& the() {
  static T& instance = *new T;
  return instance;
}

inline const Options& options() { return the<Options>(); }
inline const Hooks& hooks() { return options().hooks; }

// Whether anyone listens to events. An event that is costly to build is built only if so.
inline bool is_watched() { return static_cast<bool>(hooks().sink); }

inline void announce(const Event& event) {
  if (is_watched()) hooks().sink(event);
}

// Whether a host loaded the program, as opposed to its being an executable of its own. It is
// defined beside the code that starts an executable, in start/start.cpp. Nothing calls that code by
// name, so it is a use of this function that makes the linker take it out of the archive.
bool is_hosted();

// Readies the runtime for the thread that is about to use it. Defined there too.
void start_in_this_thread();

}  // namespace rootwalk::runtime
