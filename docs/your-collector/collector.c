// A whole copying collector, for a language whose values are one word each.
//
// An odd word is a small integer. An even one is null, or the address of an object, of static data
// or of code. An object is a row of values, after a header that is the row's length as a small
// integer. Once the object is copied, its header is the copy's address, which is even.
//
// This is ordinary C, for any compiler. All that it takes from rootwalk is rw_update_roots.
#include <rootwalk_roots.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uintptr_t Value;

// Objects fill [begin, top).
typedef struct {
  Value *begin, *top, *end;
} Space;

typedef struct {
  Space from, to;
} Collection;

static Space heap;
static Value* globals[64];
static size_t global_count;

static void fail(const char* why) {
  fprintf(stderr, "collector: %s\n", why);
  exit(1);
}

static Space make_space(size_t words) {
  Value* memory = malloc(words * sizeof(Value));
  if (!memory) fail("out of memory");
  return (Space){memory, memory, memory + words};
}

// An object's address is just after its header, so that of an empty one may be the top.
static int is_object_in(const Space* space, Value value) {
  return value % 2 == 0 && value > (Value)space->begin && value <= (Value)space->top;
}

// Gives the address that an object has from now on, and any other value as it is. The walk calls
// this once for each root, so it may meet an object that it has already copied.
static void* move(void* base, void* context) {
  Collection* collection = context;
  if (!is_object_in(&collection->from, (Value)base)) return base;
  Value* header = (Value*)base - 1;
  if (*header % 2 == 1) {
    size_t words = 1 + *header / 2;
    Value* copy = memcpy(collection->to.top, header, words * sizeof(Value));
    collection->to.top += words;
    *header = (Value)(copy + 1);
  }
  return (void*)*header;
}

static void update(Value* slot, Collection* collection) {
  *slot = (Value)move((void*)*slot, collection);
}

// Afterwards at least `wanted` words are free.
static void collect(size_t wanted) {
  size_t used = heap.top - heap.begin;
  Collection collection = {heap, make_space(2 * used + wanted)};

  // The roots: those on the stack, which only the stack maps know, and then our own.
  rw_update_roots(move, &collection);
  for (size_t i = 0; i < global_count; i++) update(globals[i], &collection);

  // Cheney's scan. A header is odd, so it can pass for one more value. The top runs ahead.
  for (Value* slot = collection.to.begin; slot < collection.to.top; slot++) {
    update(slot, &collection);
  }

  // Spoil the old space, so that a missed root shows at once.
  for (volatile Value* word = heap.begin; word < heap.top; word++) *word = 0xdeadbeefdeadbeee;
  free(heap.begin);

  // Leave as much room as there is live data, so that collecting costs a constant for each word.
  heap = collection.to;
  heap.end = heap.top + (heap.top - heap.begin) + wanted;
}

// ---- What compiled code calls ----

// An object of this many values, all null. It may collect, so its call must be a statepoint.
Value* gc_alloc(size_t length) {
  size_t words = 1 + length;
  if ((size_t)(heap.end - heap.top) < words) collect(words);
  Value* object = heap.top + 1;
  heap.top += words;
  object[-1] = 2 * length + 1;
  return memset(object, 0, length * sizeof(Value));
}

// Registers a global that holds a value, once. It never collects.
void gc_add_global(Value* slot) {
  if (global_count == sizeof globals / sizeof *globals) fail("too many globals");
  globals[global_count++] = slot;
}
