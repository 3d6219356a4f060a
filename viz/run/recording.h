// What is kept of one run of the compiled program (a few collections in detail, and whatever else
// the runtime did), and what can be worked out from it. Every address is real.
//
// driver/recorder.cpp makes the recording, and the explorer plays it back.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "viz/stages.h"

namespace rootwalk::viz {

using Address = std::uint64_t;

// A place in the code: a call's return address, or an instruction that faulted.
struct Site {
  struct Location {
    std::string place;               // `[rsp+8]`
    std::string name;                // `%cursor`
    std::uint32_t value = no_index;  // Of the input.
    bool is_deopt = false;
  };
  Address address = 0;
  std::string name;                   // `@main`
  std::uint32_t function = no_index;  // Absent outside the module, as are the rest.
  std::uint32_t instruction = no_index;
  std::uint32_t line = 0;
  std::string mark;  // `♦2`
  std::uint32_t record = no_index;
  std::vector<Location> locations;
};

struct RecordedRoot {
  std::string kind;                 // `pair`, `cell`, `global` or `payload`.
  std::uint32_t base_location = 0;  // For a pair or a cell, among the site's locations.
  std::uint32_t derived_location = 0;
  std::uint32_t lane = 0;  // Within a vector.
  Address base_slot = 0;
  Address derived_slot = 0;
  Address base = 0;
  Address derived = 0;
  Address new_base = 0;
  Address new_derived = 0;
};

struct RecordedFrame {
  std::uint32_t site = no_index;  // Absent for the globals, which come last.
  std::vector<RecordedRoot> roots;
  std::uint32_t root_count = 0;  // Like each count below, it includes those not in the list.
};

struct RecordedObject {
  std::uint64_t serial = 0;  // It was the program's Nth allocation.
  Address address = 0;
  Address copy = 0;  // 0 if nothing reached it.
  std::uint64_t field_count = 0;
  std::uint64_t word_count = 0;
  std::vector<Address> fields;      // The first few, before the collection
  std::vector<Address> new_fields;  // and after.
  std::vector<std::string> data;    // The first few raw words.
};

struct CollectionStep {
  enum class Kind : std::uint8_t {
    Frame,    // The walk reaches frames[owner],
    Read,     // reads its roots[part],
    Rewrite,  // and later rewrites that root.
    Copy,     // objects[owner] is copied,
    Scan,     // and its fields[part] updated.
  };
  Kind kind = Kind::Frame;
  std::uint32_t owner = 0;
  std::uint32_t part = 0;
};

struct Collection {
  std::uint64_t number = 0;
  std::string cause;  // Completes "because ...".
  bool is_finished = false;
  std::vector<RecordedFrame> frames;
  std::vector<RecordedObject> objects;  // In the order of copying, then some garbage.
  std::vector<CollectionStep> steps;
  std::uint64_t frame_count = 0;
  std::uint64_t object_count = 0;
  std::uint64_t copy_count = 0;
};

// Something other than a collection that the runtime did. A *sled* is the run of nops that a
// statepoint leaves in place of its call, for the runtime to patch.
//
//   kind         site                                      other           pointer
//   Deoptimize   the dropped frame                         what resumes
//   Patch        the sled's end                            its target
//   Throw        the call                                                  the payload
//   Catch        the call                                                  the payload
//   Stale        the use, or the frame whose root it is                    the stale pointer
struct Incident {
  enum class Kind : std::uint8_t { Deoptimize, Patch, Throw, Catch, Stale };
  Kind kind = Kind::Deoptimize;
  std::uint64_t collections_before = 0;
  std::uint32_t site = no_index;
  std::uint32_t other = no_index;
  Address pointer = 0;
  std::vector<std::string> values;  // The deopt values, or a sled's bytes before and after.

  // For a stale pointer.
  bool is_use = false;           // The program faulted on it. Otherwise the collector came upon it.
  std::uint64_t collection = 0;  // The one that left it behind; 0 if that is forgotten.
  std::uint32_t location = no_index;      // If the collector found it in a root.
  std::vector<std::uint32_t> stack;       // Sites, innermost first.
  std::vector<std::uint32_t> stack_then;  // The same, during that collection.
};

struct Recording {
  std::vector<Site> sites;
  std::vector<Collection> collections;
  std::vector<Incident> incidents;
  std::uint64_t collection_count = 0;
  std::uint64_t incident_count = 0;
  std::string refusal;  // Why the program could not be started.

  // The parent process adds these.
  std::string ending;  // A sentence.
  bool has_failed = false;
  std::string output;
  std::string errors;
};

// ---- The roots and objects before one collection and after it: see heap.cpp ----

// How well the collection would serve as the first one to show: it has derived pointers, and some
// roots and objects to move.
std::uint32_t interest(const Collection& collection);

// It is a picture of a run, and not of the compiler, so it is not among `stages()`.
inline constexpr Stage heap_stage = {
    "heap", "One collection",
    "Every object that a root reaches is copied, and every pointer to it is rewritten.",
    Phase::Emit};

// The collection is one of the recording's, and finished. The focus is the function to name in the
// title.
Picture heap_picture(const Compilation& compilation, const Focus& focus, const Recording& recording,
                     const Collection& collection);

// ---- The value that held a stale pointer: see culprit.cpp ----

struct Culprit {
  ir::FunctionId function;
  ir::ValueId value;  // Of the input.
  std::string name;   // Empty if the value can't be told.

  // Where it was during the collection that left it behind, if that can be told.
  std::uint32_t site = no_index;
  std::string place;         // `rbx`, `[rsp+8]`
  bool is_inferred = false;  // No trace led to it, but no other live reference was left unlisted.
};

Culprit find_culprit(const Compilation& compilation, const Recording& recording,
                     const Incident& stale);

}  // namespace rootwalk::viz
