/* The root walk alone, for a program that has a heap and a collector of its own.
 *
 * It reads LLVM's stack maps and unwind tables, so the compiled code may come from rootwalk or from
 * llc. It brings no heap and no signal handler with it. docs/your-collector.md is its manual. */
#ifndef ROOTWALK_ROOTS_H
#define ROOTWALK_ROOTS_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Walks the stack of the calling thread, and the shadow stack. Gives each base that is not null to
 * `move`, which returns the object's address from now on, and corrects the bases and the derived
 * pointers. An object that has several roots is given several times, always by its old address.
 * Call this from ordinary C, any number of frames below a statepoint. Globals are left to you, but
 * for any that were given to rootwalk.h's rw_add_root. */
void rw_update_roots(void* (*move)(void* base, void* context), void* context);

/* The same, and then the globals whose types hold references, in the objects that rootwalk made. */
void rw_update_all_roots(void* (*move)(void* base, void* context), void* context);

/* Says what --tag-bits and --numbers say. A word with (word & number_mask) == number_pattern is
 * left alone, unless the mask is 0. From any other, the tag bits are taken off before it is moved,
 * and put back after. Leaf. */
void rw_set_value_format(uint64_t tag_bits, uint64_t number_mask, uint64_t number_pattern);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
