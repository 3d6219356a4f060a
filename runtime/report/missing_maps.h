// The reports on a program that has no stack maps at all. Linkers discard LLVM's section without a
// word.
#pragma once

namespace rootwalk::runtime {

// For a collection, which may well be right: a program can keep all its roots in globals, and the
// guard stops one that doesn't. Only the first call does anything.
void warn_if_stack_maps_are_missing();

// For a patch, which would find no sled and let the program go on unpatched.
void stop_if_stack_maps_are_missing();

}  // namespace rootwalk::runtime
