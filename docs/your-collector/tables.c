// Finding a call's record in the stack maps of all of a program's objects, without rootwalk's help.
//
// The linker puts the objects' tables end to end. tables.ld has it say where.
#include <stddef.h>
#include <stdint.h>

extern const char stack_maps_begin[], stack_maps_end[];

typedef struct {
  uint8_t version, reserved[3];
  uint32_t function_count, constant_count, record_count;
} Table;

typedef struct {
  uint64_t address, stack_size, record_count;
} Function;

typedef struct {
  uint8_t kind, reserved;
  uint16_t size, dwarf_register, reserved_too;
  int32_t offset;
} Location;

typedef struct {
  uint64_t id;
  uint32_t offset;
  uint16_t reserved, location_count;
  Location locations[];
} Record;

static const char* aligned(const void* at) { return (const char*)(((uintptr_t)at + 7) / 8 * 8); }

// After the locations come a count of live-out registers, and four bytes for each.
static const Record* next_record(const Record* record) {
  const uint16_t* live_outs = (const uint16_t*)aligned(record->locations + record->location_count);
  return (const Record*)aligned(live_outs + 2 + 2 * live_outs[1]);
}

// A real collector would do this once, and keep the records in a hash table.
const Record* find_record(uintptr_t return_address) {
  for (const char* at = stack_maps_begin; at < stack_maps_end;) {
    const Table* table = (const Table*)at;
    const Function* functions = (const Function*)(table + 1);
    const uint64_t* constants = (const uint64_t*)(functions + table->function_count);
    const Record* record = (const Record*)(constants + table->constant_count);
    for (uint32_t f = 0; f < table->function_count; f++) {
      for (uint64_t r = 0; r < functions[f].record_count; r++, record = next_record(record)) {
        if (functions[f].address + record->offset == return_address) return record;
      }
    }
    at = (const char*)record;  // A table has no length: the next begins after its last record.
  }
  return NULL;
}
