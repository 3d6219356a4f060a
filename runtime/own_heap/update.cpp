// rw_update_roots: the root walk, for a program with a heap of its own.
//
// The program's collector is ordinary C, some frames below a statepoint. Those frames have no
// records, but they may have saved registers that hold their callers' roots. So the walk starts at
// the call of rw_update_roots, and crosses them like any other.
#include <span>
#include <string>

#include "runtime/code/modules.h"
#include "runtime/handlers.h"
#include "runtime/process.h"
#include "runtime/report/report.h"
#include "runtime/stack/roots.h"
#include "runtime/threads/threads.h"

namespace rootwalk::runtime {

// This is in heap/, which is linked only if the program uses rw_add_root, rw_throw or the like.
[[gnu::weak]] std::span<const LoneRoot> registered_roots();

namespace {

struct OwnCollector {
  Address move = 0;  // The program's `void* move(void* base, void* context)`.
  Address context = 0;
  ValueFormat values;
};
constinit OwnCollector own;

Address move_by_program(Address base) {
  const Address object = own.values.untagged(base);
  if (object == 0) return base;
  return the_system().call(own.move, object, own.context) | own.values.tag_of(base);
}

// Only the program knows where its heap is, so this can say nothing of an address.
std::string describe_immediate(Address word) {
  const bool is_immediate = own.values.is_number(word) || own.values.untagged(word) == 0;
  return is_immediate ? describe_inert_word(word) : "";
}

void update_own_roots(Registers& registers, bool has_globals) {
  const Turn turn(&registers);
  // The others would have to stay stopped while the program scans its heap, after this returns.
  if (handshake().members().size() > 1) {
    stop(StopStatus::Misuse,
         "unsupported: rw_update_roots while a second thread runs compiled code, or has done so; a "
         "program's own collector is limited to one");
  }
  const StoppedWorld world;
  refresh_modules();
  own = {registers.general[dwarf::rdi], registers.general[dwarf::rsi], value_format()};
  if (!own.move) stop(StopStatus::Misuse, "rw_update_roots needs a function that moves an object");

  RootWalk& walk = the<RootWalk>();
  walk.begin(
      {.cause = Cause::OwnCollector, .values = own.values, .describe_inert = describe_immediate},
      move_by_program);
  world.visit_stacks(walk);
  if (&registered_roots) walk.visit(registered_roots());
  bool (*const all)(Address) = [](Address /*value*/) { return true; };
  if (has_globals) walk.visit_listed_globals(all);
  world.visit_thread_locals(walk, has_globals ? all : nullptr);
  walk.end({});
  warn_if_stack_maps_are_missing();
}

}  // namespace

extern "C" void rootwalk_on_update_roots(Registers& registers) {
  update_own_roots(registers, /*has_globals=*/false);
}

extern "C" void rootwalk_on_update_all_roots(Registers& registers) {
  update_own_roots(registers, /*has_globals=*/true);
}

}  // namespace rootwalk::runtime
