// What is kept of one run of the compiled program (a few collections in detail, and whatever else
// the runtime did), and what can be worked out from it. Every address is real.
//
// driver/recorder.cpp makes the recording, and the explorer plays it back.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "viz/stages.h"

namespace rootwalk::viz {

using Address = std::uint64_t;

// A place in the code: a call's return address, or an instruction.
struct Site {
  struct Location {
    std::string place;               // `[rsp+8]`
    std::string name;                // `cursor (%p)`, as in the log.
    std::uint32_t value = no_index;  // Of the input.
    bool is_deopt = false;
  };
  Address address = 0;
  std::string name;                   // `@main`
  std::uint32_t function = no_index;  // Absent outside the module, as are the next four.
  std::uint32_t instruction = no_index;
  std::uint32_t line = 0;  // In the IR.
  std::uint32_t source_file = no_index;
  std::uint32_t source_line = 0;
  std::string where;  // `tree.c:20 (IR line 41)`
  std::string mark;   // `♦2`
  std::uint32_t record = no_index;
  std::vector<Location> locations;
  bool is_elsewhere = false;  // It is the program's, but in another input than the page's.
};

Site site_at(const ShownFunction& shown, ir::ValueId instruction);  // With no address or record.

// The word that holds a root. For a register, it is the word in which some callee saved that.
struct RootWord {
  std::string place;  // Each lane of a vector has its own. Empty for a global.
  std::string name;
  std::uint32_t value = no_index;
  Address address = 0;
  Address before = 0;  // Without the tag; and 0 if the root is no reference to an object.
  Address after = 0;
  // The same as text, or the inert word itself. A script's numbers can't hold all 64 bits.
  std::string before_text;
  std::string after_text;
  std::string tag;  // `0x3`, or empty.
};

// The object that a pointer points into, as the collection found it. Both are 0 if there is none.
struct Target {
  Address object = 0;
  std::uint64_t serial = 0;  // It was the program's Nth allocation.
};

struct RecordedRoot {
  RootWord base;
  RootWord derived;  // The same word, unless the root is a derived pointer.
  Target target;     // The base's. If the record is right, that points at the object's start.
  // What the base is, if the collector leaves it alone though it isn't null: `a number`, `the old
  // object #3`.
  std::string inert;
  std::string distance;  // From the base to the derived pointer: `+ 8`.

  bool is_derived() const { return base.address != derived.address; }
};

// A frame, or else a *group* of the roots that are in none.
struct RecordedFrame {
  enum class Group : std::uint8_t { None, Globals, ThreadLocals, Remembered, PinnedFields };
  std::uint32_t site = no_index;  // Absent for a group, as are the next two.
  std::uint32_t stack = no_index;
  std::uint32_t depth = no_index;  // How many frames were visited before it, on all stacks.
  Group group = Group::None;
  std::vector<RecordedRoot> roots;
  std::uint32_t root_count = 0;  // Like each count below, it includes those not in the list.
  bool has_shadow_entry = false;
};

// A stack, or else several in a row that are left out.
struct RecordedStack {
  std::string title;         // `Thread 2`. Empty if the program has just one stack.
  std::uint32_t thread = 0;  // 0 unless a thread is running on it.
  bool is_suspended = false;
  std::uint32_t left_out = 0;  // How many stacks it stands for.
  std::uint32_t frame_count = 0;
};

// Where a handshake found a thread.
struct RecordedThread {
  enum class Place : std::uint8_t { Asking, Poll, Runtime, Foreign };
  std::uint32_t number = 0;
  Place place = Place::Asking;
  std::uint32_t start = no_index;   // Sites, each absent if unknown: its first function,
  std::uint32_t site = no_index;    // its innermost call,
  std::uint32_t callee = no_index;  // and the foreign function that it is in.
  std::uint64_t nanoseconds = 0;    // Its time to safepoint.
};

struct RecordedField {
  Address before = 0;
  Address after = 0;
  std::uint64_t serial = 0;  // Of the object that it points to.
  std::string tag;           // These two are as in a root.
  std::string inert;
  std::string text;  // Of an inert word.
};

struct RecordedObject {
  std::uint64_t serial = 0;
  Address address = 0;
  Address copy = 0;  // 0 if nothing reached it.
  std::uint64_t word_count = 0;
  std::vector<RecordedField> fields;  // The first few words: the references,
  std::vector<std::string> data;      // and then the raw ones.
  bool is_outside = false;            // It was pinned once, and lies in no space.
  std::string pin;  // Completes "Object #3 ...", if this collection must not move it.
};

struct CollectionStep {
  enum class Kind : std::uint8_t {
    Frame,    // The walk reaches frames[owner],
    Read,     // reads its roots[part],
    Rewrite,  // and later rewrites that root.
    Skip,     // It goes through what is left out of stacks[owner], and copies `part` objects.
    Copy,     // objects[owner] is copied.
    Scan,     // Its fields[part] is read,
    Update,   // and then rewritten.
    Pin,      // residents[owner] is pinned.
  };
  Kind kind = Kind::Frame;
  std::uint32_t owner = 0;
  std::uint32_t part = 0;
};

struct Collection {
  enum class Extent : std::uint8_t { Whole, Minor, Major };
  std::uint64_t number = 0;
  std::string cause;  // Completes "because ...".
  bool is_finished = false;
  std::vector<RecordedFrame> frames;
  // Those that the recorded roots and fields have copied, in that order; then some that stayed.
  std::vector<RecordedObject> objects;
  std::vector<CollectionStep> steps;
  std::uint64_t frame_count = 0;
  std::uint64_t object_count = 0;  // Those that it could free: in a minor one, the nursery's.
  std::uint64_t copy_count = 0;
  std::uint32_t interest = 0;  // How well it would serve as the first one to show.
  // The program's own collector asked for the roots. Then nothing is known of its objects: each of
  // `objects` is only an address that was given to `move`, with the answer. Its `data` has the two
  // as text. The counts of objects are 0.
  bool is_foreign = false;

  Extent extent = Extent::Whole;
  std::vector<RecordedStack> stacks;
  std::vector<RecordedThread> threads;  // Empty unless it began with a handshake.
  std::uint64_t thread_count = 0;
  // Objects that stay where they are: the pinned ones, and old ones that a recorded root points to
  // or is a field of.
  std::vector<RecordedObject> residents;
  std::uint64_t pinned_count = 0;  // Both are parts of object_count.
  std::uint64_t outside_count = 0;
  std::uint64_t old_count = 0;  // In the old space, when a minor collection began.
};

// A register or a word of a frame that still had an object's old address when a collection ended.
// Most are harmless copies that are never read again.
struct Leftover {
  std::uint32_t site = no_index;
  std::uint32_t depth = 0;  // As in its RecordedFrame.
  Address frame_end = 0;
  std::array<Address, 3> bases{};           // The frame's rsp, rbp and rbx.
  std::uint32_t dwarf_register = no_index;  // Absent for a word of the frame,
  Address address = 0;                      // which has this instead.
  Address pointer = 0;
  bool has_returned = false;  // Its frame was gone when the run stopped.
};

// A leftover that the compiler can put a name to.
struct Holder {
  Leftover leftover;
  Site::Location location;
  bool is_number = false;
  std::string listed_place;  // Where the record has the same value, if it does.
};

// An instruction and a sentence about it.
struct Remark {
  std::uint32_t site = no_index;
  std::string text;
};

// A landing pad that an exception is bound for. Its site's locations are what it relocates.
struct Landing {
  std::uint32_t depth = 0;  // Of its frame, in the incident's stack.
  std::uint32_t site = no_index;
  std::string block;
  bool is_handler = false;  // And not just a cleanup.
};

// Something that happened besides a collection. A *sled* is the run of nops that a statepoint
// leaves in place of its call, for the runtime to patch.
//
//   kind         site                                 other          values
//   Deoptimize   the dropped frame                    what resumes   the deopt values
//   Patch        the sled's end                       its target     its bytes, before and after
//   Throw        the call                                            the payload
//   Catch        the call                                            the payload
//   Stale        the use, or the frame of the root                   its holders outside the stack
//   Stopped      where the runtime stopped the run                   the report's first line
//   Finding      the fault that the root checker finds, whether or not the run met it
struct Incident {
  enum class Kind : std::uint8_t { Deoptimize, Patch, Throw, Catch, Stale, Stopped, Finding };
  Kind kind = Kind::Deoptimize;
  std::uint32_t site = no_index;
  std::uint32_t other = no_index;
  std::vector<std::string> values;
  Address pointer = 0;               // The payload, or the stale pointer.
  std::vector<std::uint32_t> stack;  // Sites, innermost first.
  std::uint64_t number = 0;          // From 1, counting those that were left out.
  std::uint64_t collections_before = 0;

  bool is_repeated = false;  // The sled had been patched before.
  bool is_uncaught = false;  // The run was stopped for a throw.
  std::vector<Landing> landings;
  std::vector<Remark> remarks;  // The finding, as --verify tells it.

  // For a stale pointer.
  bool is_use = false;              // The program faulted on it. Otherwise the collector met it.
  std::string name;                 // Of the value that was used, or of the root. May be empty.
  std::uint64_t collection = 0;     // The one that left it behind; 0 if that is forgotten.
  std::vector<Leftover> leftovers;  // That collection's, into the same object.
  std::vector<Holder> holders;      // The nearest to the use comes first.
};

// A register or a word of the frame, at one step of a Passage.
struct Holding {
  std::uint32_t place = 0;  // Among the passage's.
  std::string text;
  std::string name;  // Of the value that the code put there, or takes it for. May be empty.
  std::uint32_t value = no_index;
  bool is_reference = false;  // Any other word may only help to compute its value.
  std::uint64_t serial = 0;   // Of the object that it points into, or once did,
  std::uint64_t offset = 0;   // and how far.
  bool is_stale = false;

  bool operator==(const Holding&) const = default;
};

struct PassageStep {
  enum class Kind : std::uint8_t {
    Begin,      // No instruction: how things stand before the first.
    Store,      // From the register reads[0] to the frame.
    Load,       // From the frame's word reads[0] to a register.
    Copy,       // From one register to another.
    Read,       // It reads memory through the pointer in reads[0],
    Write,      // or writes it.
    Compare,    // It only sets the flags.
    Jump,       // A jump that is taken,
    Pass,       // or one that isn't.
    Other,      // None of the above, or of the below.
    Call,       // A call, other than the passage's own.
    Leave,      // A return or a tail call.
    Safepoint,  // The passage's call begins, with its roots in `reads`.
    Rewrite,    // The collector changes a root: `written`, whose base is in reads[0].
    Return,     // The call returns,
    Unwind,     // or else the frame goes on elsewhere, because of a throw or a `longjmp`.
  };
  Kind kind = Kind::Begin;
  std::uint32_t line = no_index;  // Among the passage's.
  std::uint32_t site = no_index;
  std::vector<std::uint32_t> reads;  // Places, like the next.
  std::uint32_t written = no_index;
  std::vector<Holding> changes;  // Since the step before.
};

// What one frame did round one call in which there was a collection. Only a simulator can tell.
struct Passage {
  std::uint32_t site = no_index;
  std::string callee;
  std::uint64_t first_collection = 0;  // There may be several in the one call.
  std::uint64_t last_collection = 0;
  std::vector<std::string> places;  // `rbx` and the other registers, and then `[rsp+8]` and so on.
  std::uint32_t words_left_out = 0;
  std::vector<std::string> lines;  // Of assembly, in the order in which they ran.
  std::vector<PassageStep> steps;
  bool is_stopped = false;  // The runtime stopped the run in the last step.
};

struct Recording {
  std::vector<Site> sites;
  std::vector<Collection> collections;
  std::vector<Incident> incidents;
  std::vector<Passage> passages;
  std::uint64_t collection_count = 0;
  std::uint64_t incident_count = 0;
  std::string refusal;  // Why the program could not be started.

  // The parent process adds these.
  std::string ending;  // A sentence.
  bool has_failed = false;
  bool is_output_cut = false;
  std::string output;
  std::string errors;
};

// The page holds a recording as JSON, and the same JSON carries it out of the child process that
// runs the program. That process may be killed at any time. So it sends what is new in *parts*, a
// line each, and the parts that have arrived make a recording too.
std::string as_json(const Recording& recording);
Recording from_parts(std::string_view parts);  // Ignores a part that was cut short.

// ---- The roots and objects before one collection and after it: see heap.cpp ----

// It is a picture of a run, and not of the compiler, so it is not among `stages()`.
inline constexpr Stage heap_stage = {
    "heap", "One collection",
    "The collector is to copy each object that a root reaches, and rewrite the pointers to it.",
    Phase::Emit};

// The collection is one of the recording's, and finished. The focus is the function to name in the
// title.
Picture heap_picture(const Compilation& compilation, const Focus& focus, const Recording& recording,
                     const Collection& collection);

// ---- What the compiler can add: see incidents.cpp ----

// Fills in the holders and the landings, and adds the root checker's finding if it has one.
void explain_incidents(const Compilation& compilation, Recording& recording);

}  // namespace rootwalk::viz
