// Telling the user what happened: the report that ends a run, and the log of `--gc-log`.
//
// Every report has one shape: what went wrong and in which function, the stack, and then notes.
//
//     rootwalk: error: in @sum: invalid memory access (SIGSEGV) through a null pointer
//     note: the stack, innermost first:
//         @sum+0x14 (list.ll:9:3)
//         @main+0x2c (list.ll:14:3)
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/events.h"
#include "runtime/format/dwarf.h"
#include "runtime/process.h"

namespace rootwalk::runtime {

// ---- The backtrace ----
//
// A report can't use the collector's walk, which must start at a call of the runtime, and which
// stops the run at a frame that it can't cross. It uses the system's unwinder, which can start
// anywhere and can cross a signal.

struct StackFrame {
  CodePoint point;
  std::array<Address, dwarf::callee_saved.size()> registers{};  // As this frame will get them back.
  std::span<const Address> words;
  Address end = 0;  // As in FrameVisited.
};

// From the program's innermost function outwards, or as much of that as can be found.
std::vector<StackFrame> take_backtrace();

// ---- Names ----
//
// What the log and the reports call a point in the code, and a root. The names use the host's
// knowledge of the source where there is a host, and addresses where there isn't.

std::string name_function(const CodePoint& point);  // "@main", "qsort"
std::string name_point(const CodePoint& point);     // "@main+0x2c (list.ll:14:3)"

// The same for a call that a collection found on the stack, with a remark if it has no record.
std::string name_collected_call(const CodePoint& call);

// "%list in [rsp+8]", "the global @table". `call` matters only for a root in a frame.
std::string name_base(const Root& root, const CodePoint& call);
std::string name_derived(const Root& root, const CodePoint& call);

// ---- Tags and numbers (values.cpp) ----

// The format that the program has stated so far. Stops the run if it has stated two.
ValueFormat value_format();

std::string with_tag(Address tag);  // " with the tag 0x3", or "" if it is 0.

// For CollectionBegan::describe_inert, of a word that is known to be no reference.
std::string describe_inert_word(Address word);

// ---- The report ----

// Flushes the program's output, prints the report, tells the event sink, and exits. `stale` is what
// is known of the pointer, if a stale one is the reason.
[[noreturn]] void stop(StopStatus status, const std::string& problem, const std::string& notes = "",
                       StaleUse* stale = nullptr);

// The same for a problem that lies in another thread, so that this one's stack would mislead.
[[noreturn]] void stop_with_no_stack(StopStatus status, const std::string& problem,
                                     const std::string& notes);

[[noreturn]] void stop_on_allocating_handler();

// Sets a last note for whatever report comes, until it is set to "" again. Use it under an
// Exclusive.
void set_suspicion(const char* note);

// For a note: name_collected_call of each, on an indented line, up to a screenful.
std::string list_collected_calls(std::span<const CodePoint> calls);

// A linker may discard LLVM's stack map section without a word. A collection then only warns, once:
// a program can keep all its roots in globals, and the guard stops one that doesn't. rw_patch_call
// stops the run, since it would find nothing to patch and the program would go on unpatched.
void warn_if_stack_maps_are_missing();
void stop_if_stack_maps_are_missing();

// ---- Stale and bad references (bad_reference.cpp) ----
//
// A *stale* pointer points into a space that a collection has emptied: its object moved, and the
// pointer wasn't updated. Anything else that is neither null nor a base is just bad.

// The distinct calls on the stack, innermost first. These pointers are kept and compared, so each
// call must have just one CodePoint, which lasts until a library is unloaded.
using Calls = std::vector<const CodePoint*>;

// Notes what a later report of a stale pointer will need to know.
void remember_collection(std::uint64_t number, const Space& emptied, const Calls& calls);

// For when the runtime has put addresses of objects in memory from malloc. A report can then no
// longer search there for the program's copy of one.
void note_addresses_in_malloc();

// Whether the address is in a space that some collection has emptied.
bool is_stale(Address address);

// For a fault at this address, with the registers by DWARF number. Returns if no collection is to
// blame. `heap` is the spaces that are in use.
void stop_if_stale_access(Address address, std::span<const Address> registers,
                          std::span<const Space> heap);

// For what the collector found while it was emptying `from`.
[[noreturn]] void stop_on_bad_root(const Root& root, const CodePoint& frame, const Space& from);
[[noreturn]] void stop_on_bad_field(Address value, Address object, std::size_t field,
                                    const Space& from);
[[noreturn]] void stop_on_damaged_header(Address object);

// For a store past the end of this object, or of the last one in the space.
[[noreturn]] void stop_on_overrun(const Object& object);
[[noreturn]] void stop_on_overrun_of_last(const Space& space);

// For a learner's `update_roots` that asked to move something that is no pair's base.
[[noreturn]] void stop_on_bad_move(Address value, const CodePoint& frame);

// ---- The log (log.cpp) ----

// Makes these the process's options. If they ask for the log, the events are from then on also told
// in words, on stderr.
void adopt_options(Options chosen);

}  // namespace rootwalk::runtime
