// What the runtime needs of the *system* under it. There are two: x86-64 Linux (linux/system.cpp),
// and the simulator. The stack maps, the walk, the collector and the reports are the same on both.
//
// Say the collector has emptied a space, and wants stale pointers into it to fault. It calls
// `the_mapper().move(...)`. On Linux that is `mremap`; the simulator changes a number in a table.
#pragma once

#include <pthread.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "runtime/events.h"
#include "runtime/format/dwarf.h"
#include "runtime/format/global_roots.h"
#include "runtime/host.h"

namespace rootwalk::runtime {

struct PinRequest;  // In threads/threads.h.
struct Registers;   // In stack/walk.h.
struct UnwindRule;  // In stack/unwind_rule.h.

struct Mapping {
  Address begin = 0;
  std::size_t size = 0;  // 0 if there is no mapping.

  bool contains(Address address) const { return address - begin < size; }
};

// The heap's spaces take their addresses from these 16 TiB, which Linux gives to nobody who doesn't
// ask: it puts the executable, the libraries and malloc's memory terabytes away.
inline constexpr Address first_heap_address = 0x3000'0000'0000;
inline constexpr Address last_heap_address = 0x4000'0000'0000;

struct StackBounds {
  Address begin = 0;
  Address end = 0;
};

// One frame of a backtrace.
struct TracedFrame {
  Address address = 0;
  bool was_interrupted = false;  // By a fault or a signal, so the address is no return address.
  Address stack_pointer = 0;
  std::array<Address, dwarf::callee_saved.size()> registers{};
};
inline constexpr std::size_t most_traced_frames = 256;

// What one object's note says (format/barriers.h).
struct BarrierClaim {
  Address code = 0;
  bool has_barriers = false;
};

// What is slow to find out about a file.
struct FileContents {
  // In memory, where the functions' addresses are filled in.
  std::vector<std::span<const std::uint8_t>> stack_maps;
  std::vector<LoadedSymbol> functions;
  std::vector<LoadedSymbol> variables;
};

// The executable, or a shared library.
struct SystemFile {
  std::string name;  // Empty for the executable.
  Address begin = 0;
  Address end = 0;
  // False while another thread's `dlopen` has listed the file, and is still filling in addresses.
  bool is_ready = true;
  std::vector<std::span<const Address>> writable_words;
  std::vector<std::span<const global_roots::Run>> global_roots;
  std::vector<global_roots::ThreadLocalRun> thread_local_roots;
  std::vector<BarrierClaim> barrier_claims;
  std::vector<ValueFormat> value_formats;  // One for each object that states one.
  std::function<FileContents()> read;  // Throws std::runtime_error, with a message for the user.
};

// How many files have been loaded, and unloaded, so far.
struct LoadCounts {
  std::uint64_t loads = 0;
  std::uint64_t unloads = 0;

  bool operator==(const LoadCounts&) const = default;
};

// The system's memory for the heap. A result may be elsewhere than was wanted, or be no mapping. It
// is apart from the rest so that a program with a heap of its own links none of it.
class Mapper {
 public:
  virtual Mapping map(Mapping wanted) = 0;
  virtual bool extend(Mapping mapping,
                      std::size_t size) = 0;  // In place. Its contents may be lost.
  // Either way, nothing is left at the old addresses.
  virtual Mapping move(Mapping mapping, Address wanted) = 0;
  virtual void unmap(Mapping mapping) = 0;
  virtual void hide(Mapping part) = 0;  // Makes some pages of a mapping fault.

 protected:
  ~Mapper() = default;
};

class System {
 public:
  // ---- Code ----

  virtual LoadCounts count_loads() = 0;  // This is quick.
  virtual std::vector<SystemFile> list_files() = 0;
  virtual Address shadow_stack_head() = 0;  // llvm_gc_root_chain if the linker knew it, or 0.
  virtual bool write_code(Address address, std::span<const std::uint8_t> bytes) = 0;
  virtual Address call(Address function, Address first, Address second) = 0;

  // ---- Stacks ----

  virtual UnwindRule find_unwind_rule(Address return_address) = 0;
  virtual StackBounds stack_of(pthread_t thread) = 0;  // All addresses, if the system won't say.
  virtual Address thread_pointer() = 0;
  virtual bool is_in_signal_handler() = 0;
  virtual Address return_address_in_trampoline() = 0;  // That of a GC transition's callee.

  // ---- Threads, if the system has them ----

  // It may put another function in the callee's place. False if the call is to be no transition.
  virtual bool adapt_foreign_call(Registers& /*call*/) { return true; }
  virtual Address original_callee(Address callee) { return callee; }
  virtual void pin_words_of_threads(std::vector<PinRequest>& /*pins*/) {}

  // ---- Reports ----

  // From here outwards, as far as the stack makes sense.
  virtual std::vector<TracedFrame> trace_stack() = 0;
  // Nothing, if the system can tell that they aren't all there.
  virtual std::span<const Address> words_if_mapped(Address address, std::size_t count) = 0;
  virtual std::vector<std::span<const Address>> words_from_malloc() = 0;
  virtual void print_report(const std::string& report) = 0;  // After the program's own output.
  virtual void flush_files() = 0;

 protected:
  ~System() = default;
};

// A system whose program has addresses of its own: see memory.h.
class SimulatedSystem : public System, public Mapper {
 public:
  virtual void* translate(Address address, std::uint64_t bytes) = 0;
  virtual Address translate_back(const void* byte) = 0;

 protected:
  ~SimulatedSystem() = default;
};

System& the_system();

// A host calls this before anything else of the runtime. The simulator must outlast the process.
void use_simulator(SimulatedSystem& simulator);

// In linux/, which only x86-64 Linux has.
System& linux_system();
Mapper& linux_mapper();

}  // namespace rootwalk::runtime
