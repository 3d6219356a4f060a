/* The runtime's interface to compiled programs, as C sees it.
 *
 * Compiled code needs nothing else from a collector, so any collector that offers these functions
 * and reads LLVM's stack maps can stand in for ours. A *leaf* never collects. Any other function
 * may move every object, so a call to it must be a statepoint. */
#ifndef ROOTWALK_H
#define ROOTWALK_H

#include <stdint.h>

/* Marks a pointer as a reference: `ptr addrspace(1)` in the IR that clang makes of C. */
#if defined(__clang__) && !defined(__cplusplus)
#define RW_GC __attribute__((address_space(1)))
#else
#define RW_GC
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* A zeroed, 8-aligned object. The pointer fields come first. Each holds null, a base, or a word
 * that is no address in the heap. */
void RW_GC* rw_alloc(int64_t pointer_fields, int64_t raw_bytes);

void rw_collect(void);

/* A poll calls rw_safepoint when the flag is not 0. The flag rests at 0, or at 2 under stress; a
 * program stores 1 to ask for a collection, and the runtime adds 4 while it stops the threads. */
extern volatile uint8_t rw_poll_requested;
void rw_safepoint(void);

/* Registers a word outside the heap that holds a reference. A global whose type shows the reference
 * needs this only if rootwalk compiles no code that uses it. Leaf. */
void rw_add_root(void* slot);

/* Undoes rw_add_root, however often that was called. Does nothing for any other address. Leaf. */
void rw_remove_root(void* slot);

/* Calls function(argument) as a GC transition: other threads may collect meanwhile. If the argument
 * points into an object, that doesn't move. The function must use no other. */
void* rw_call_blocking(void* (*function)(void*), void* argument);

/* Calls switch_function(a, b), which leaves this stack, as `swapcontext` does. Until that call
 * returns, every collection walks the frames that were left. */
void rw_suspend(void* switch_function, void* a, void* b);

/* Forgets a suspended stack that will never be resumed. Call it before the memory is freed. Leaf.
 */
void rw_remove_stack(void* begin, int64_t bytes);

/* The write barrier of the generational collector. After storing a reference at an address for
 * which `address - rw_old_space.begin < rw_old_space.size`, code calls rw_remember. It may do so
 * for any other address too. Leaf. */
extern struct RwOldSpace {
  uint64_t begin;
  uint64_t size;
} rw_old_space;
void rw_remember(void* address, int64_t bytes);

/* Under stress, stops the run if a store to this range lacks a barrier that it needs. Leaf. */
void rw_audit_store(void* address, int64_t bytes);

/* Says what --tag-bits and --numbers say, for a program that rootwalk doesn't link. Leaf. */
void rw_set_value_format(uint64_t tag_bits, uint64_t number_mask, uint64_t number_pattern);

/* Each prints one line. Leaves. */
void rw_print_i64(int64_t value);
void rw_print_f64(double value);

/* Unwinds to the nearest `catch ptr null`, where rw_catch, a leaf, returns the payload. The payload
 * stays a root until the thread's next throw. */
__attribute__((noreturn)) void rw_throw(void RW_GC* payload);
void RW_GC* rw_catch(void);

/* Prints the deopt values of the statepoint that calls it, sign-extended, on one line. */
void rw_print_deopt_state(void);

/* Turns each sled with this id and size (13 bytes or more) into a call of the target. Leaf. */
void rw_patch_call(int64_t id, int64_t bytes, void* target);

/* What llvm.experimental.deoptimize calls. Drops the calling frame and runs resume(deopt values...)
 * in its place, with up to six integer or pointer values. */
__attribute__((noreturn)) void __llvm_deoptimize(void* resume);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
