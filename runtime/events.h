// What the runtime does, told as plain data with real addresses.
//
// Each event is passed to a function, the *sink*. The log, the explorer's recording and the heap
// picture are all made by sinks. One collection is told in this order:
//
//   CollectionBegan
//   for each frame, innermost first:  FrameVisited, RootRead..., ObjectCopied..., RootRewritten...
//   for the other roots:              RootRead..., ObjectCopied..., RootRewritten...
//   for each field of each copy:      ObjectCopied (unless already copied), then FieldScanned
//   CollectionEnded
//
// With several threads, WorldStopped comes before all that, and most of ObjectPinned before the
// first frame. If there are several stacks, a StackVisited heads the frames of each. Events come
// one at a time, though from any thread.
//
// So if @main holds one list node in [rsp+8] and calls rw_collect, the sink hears that the frame of
// @main is visited, [rsp+8] is read, the node is copied, and [rsp+8] is rewritten; and then that
// the node's `next` field is scanned.
//
// A program with a heap of its own calls rw_update_roots. That is told as a collection too, with
// its frames and roots, but with empty spaces, and nothing about objects or fields.
//
// An event's spans are valid only during the call of the sink. The function names, tables and
// records that it points to stay valid afterwards.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/format/stack_map.h"
#include "runtime/format/values.h"

namespace rootwalk::runtime {

// An address in the program, which has 64 bits on any host: see memory.h.
using Address = std::uint64_t;

// Threads are numbered from 1, in the order in which the runtime learns of them.
using ThreadNumber = std::uint32_t;

// The exit status of a run that the runtime stops.
enum class StopStatus : std::uint8_t {
  StaleOrUnwalkable = 3,
  BadReference = 4,  // A root or a field is neither null nor a base.
  OutOfMemory = 5,   // Heap or stack.
  UncaughtThrow = 6,
  Misuse = 7,  // The runtime was given something it can't act on.
  Signal = 8,
};

// Objects fill [begin, top), each after an 8-byte header.
struct Space {
  Address begin = 0;
  Address top = 0;
  Address end = 0;
};

struct Object {
  Address address = 0;
  std::size_t pointer_fields = 0;
  std::span<const Address> words;  // The pointer fields, then the raw data.
};

// A point in the code: a call's return address, or an instruction that faulted.
struct CodePoint {
  Address address = 0;
  bool is_return_address = true;
  std::string_view function;  // Empty if unknown.
  Address function_address = 0;
  const stack_map::Table* table = nullptr;  // Both are null where there is no record.
  const stack_map::Record* record = nullptr;
  bool in_program = false;        // And not in the runtime, the host or the C library.
  std::uint64_t stack_size = 0;   // As the table gives it for the record's function.
  bool has_shadow_entry = false;  // A walk has found an entry of the shadow stack in its frame.
};

enum class RootKind : std::uint8_t {
  Pair,         // A base and a derived pointer in a frame's record.
  Cell,         // An `alloca` that holds a reference, whose address is in a frame's record.
  Shadow,       // A root in a frame's entry of the shadow stack.
  StrayShadow,  // The same, in an entry that lies in none of the frames that were visited.
  Global,       // A global, or a word that was given to rw_add_root.
  Payload,      // The reference that a thread last threw.
  ThreadLocal,  // One thread's copy of a thread-local variable.
  Remembered,   // A field of an old object, which a write barrier has noted.
  PinnedField,  // A field of an object that stays where it is (ObjectPinned).
};

constexpr bool is_in_a_frame(RootKind kind) {
  return kind == RootKind::Pair || kind == RootKind::Cell || kind == RootKind::Shadow;
}

// For all but a Pair, base and derived are one and the same. A *slot* is the word of memory that
// holds the root. If the record says "rbx", that is the word in which some callee saved rbx.
struct Root {
  RootKind kind = RootKind::Pair;
  // Indices among the record's locations, among the roots of the shadow stack's entry, or among
  // the holder's fields.
  std::uint32_t base_location = 0;
  std::uint32_t derived_location = 0;
  std::uint32_t lane = 0;  // Within a vector.
  Address base_slot = 0;
  Address derived_slot = 0;
  Address base = 0;  // What the slots held before the collection.
  Address derived = 0;
  Address base_tag = 0;  // The bits of those two that are no part of an address.
  Address derived_tag = 0;
  // For a field, its object. For a thread-local variable, its thread's thread pointer.
  Address holder = 0;
  ThreadNumber thread = 0;  // For a Payload or a ThreadLocal.

  Address object() const { return base - base_tag; }
  std::int64_t offset() const {
    return static_cast<std::int64_t>(derived - derived_tag - object());
  }
};

enum class Cause : std::uint8_t { HeapFull, Stress, Requested, Poll, OwnCollector };

struct Allocated {
  Object object;
  CodePoint caller;
  ThreadNumber thread = 1;
};

// It isn't told of thread 1.
struct ThreadStarted {
  ThreadNumber thread = 0;
  CodePoint function;  // The one that it was started with. Its address is 0 if that is not known.
};

struct ThreadEnded {
  ThreadNumber thread = 0;
};

// Where a handshake found a thread.
enum class StoppedAt : std::uint8_t {
  Asking,       // It is the one that collects.
  Poll,         // It saw the flag.
  Runtime,      // It had called the runtime anyway: to allocate, say.
  ForeignCall,  // It is in a GC transition, and may well be running, but not in compiled code.
};

struct ThreadStopped {
  ThreadNumber thread = 0;
  StoppedAt place = StoppedAt::Poll;
  CodePoint call;                 // The innermost call of the program.
  CodePoint callee;               // For a ForeignCall: the start of the function that it called.
  std::uint64_t nanoseconds = 0;  // Its time to safepoint. 0 if it was at one when it was asked.
};

// The end of a handshake, if there was more than one thread. It serves the collections that follow
// at once: a minor one and a major one may share it.
struct WorldStopped {
  std::span<const ThreadStopped> threads;  // By number.
};

enum class Extent : std::uint8_t {
  Whole,  // The copying collector's: `from` is the heap.
  Minor,  // `from` is the nursery, and `to` the old space, which keeps the objects that it has.
  Major,  // `from` is the old space. It follows a minor one, so the nursery is empty.
};

struct CollectionBegan {
  std::uint64_t number = 0;  // From 1.
  Cause cause = Cause::Requested;
  Space from;
  Space to;
  ValueFormat values;
  // What a word is, if the collector leaves it alone though it isn't null: "a number", "the static
  // object @empty", "an old object", "a pinned object". Otherwise "". It may be asked until the
  // collection has ended.
  std::string (*describe_inert)(Address word) = nullptr;
  Extent extent = Extent::Whole;
  // What the log and the reports call a root's base.
  std::string (*name_root)(const Root& root, const CodePoint& call) = nullptr;
};

// Why an object doesn't move.
enum class Pin : std::uint8_t {
  Argument,        // `thread` has handed it to `callee`, a foreign call that has not returned.
  ThreadArgument,  // `thread` was started with it, and has not ended.
  ThreadResult,    // `thread` ended with it.
  Joined,          // `thread` has lately been given it by `pthread_join`.
  Neighbour,       // It lies on the same pages as one of those. This is told when it is reached.
  Earlier,         // It was left behind for one of those, and only a major collection fetches it.
};

// The object is in `from`, or was left behind by an earlier collection and so lies in no space. One
// that was left behind and is no longer pinned is copied like any other, or else is freed.
struct ObjectPinned {
  Object object;
  Pin reason = Pin::Argument;
  ThreadNumber thread = 0;
  CodePoint callee;
};

struct StackVisited {
  ThreadNumber thread = 0;    // That runs on it, or that last did.
  bool is_suspended = false;  // By rw_suspend.
};

struct FrameVisited {
  CodePoint call;
  Address frame_end = 0;  // Just above the frame's own return address.
  Address stack_pointer = 0;
  // By DWARF number: for each callee-saved register, the word that holds this frame's value of it.
  std::span<Address* const> register_slots;
};

struct RootRead {
  Root root;
  std::string_view inert;  // As describe_inert says it. If not "", the root stays as it is.
};

struct ObjectCopied {
  Address from = 0;
  Object copy;  // Its fields still point into the old space.
};

struct RootRewritten {
  Root root;
  Address new_base = 0;
  Address new_derived = 0;
};

struct FieldScanned {
  Address object = 0;  // The copy.
  std::size_t field = 0;
  Address before = 0;  // Both are null if the field is. They have their tags on.
  Address after = 0;
};

struct CollectionEnded {
  std::uint64_t number = 0;
  Space from;
  Space to;
  std::size_t frames = 0;
  std::size_t frames_without_record = 0;
  std::size_t roots = 0;
};

struct Deoptimized {
  FrameVisited dropped;
  CodePoint resume;
  std::span<const std::int64_t> values;
};

struct Patched {
  CodePoint sled_end;
  CodePoint target;
  std::span<const std::uint8_t> before;
  std::span<const std::uint8_t> after;
};

struct Thrown {
  Address payload = 0;
  CodePoint thrower;
  std::span<const CodePoint> stack;  // From the thrower outwards, as far as a report would look.
};

struct Caught {
  Address payload = 0;
  CodePoint catcher;  // The call of rw_catch.
};

// Comes after the report is printed and before Stopped, so a sink can add notes to the report.
struct StaleUse {
  Address pointer = 0;
  std::span<const CodePoint> stack;     // Now, from the innermost function of the program outwards.
  std::span<const Address> frame_ends;  // For each of those.
  const Root* root = nullptr;           // Set if it was the collector that met it, in this root.
  CodePoint root_frame;                 // The frame of that root, if it is in one.
  std::uint64_t collection = 0;         // The one that left it behind, or 0 if that is forgotten.
  std::span<const CodePoint> stack_then;     // The distinct calls on the stack at that collection.
  std::span<const std::uint16_t> registers;  // On a fault: those that point into the same space.
  bool is_use = false;  // The program faulted on it. Otherwise the collector met it.
  std::span<const std::string> holders;  // Places outside the stack that have it, in words.
};

// The last event of a run that the runtime stops: the process exits when the sink returns.
struct Stopped {
  StopStatus status = StopStatus::Misuse;
  std::string_view report;
  std::span<const CodePoint> stack;
};

using Event =
    std::variant<Allocated, CollectionBegan, FrameVisited, RootRead, ObjectCopied, RootRewritten,
                 FieldScanned, CollectionEnded, Deoptimized, Patched, Thrown, Caught, StaleUse,
                 Stopped, ThreadStarted, ThreadEnded, WorldStopped, ObjectPinned, StackVisited>;

using EventSink = std::function<void(const Event&)>;

}  // namespace rootwalk::runtime
