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

// Build an event only if this is true.
inline bool is_watched() { return static_cast<bool>(hooks().sink); }

inline void emit(const Event& event) {
  if (is_watched()) hooks().sink(event);
}

bool is_hosted();

}  // namespace rootwalk::runtime
