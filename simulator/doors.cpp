// The functions of rootwalk.h and rootwalk_roots.h, as doors.
//
// Each does in C++ what a stub does in assembly (runtime/stack/stub.inc, runtime/threads/doors.S),
// and calls the same handler. There are none for threads and coroutines, which are so refused.
#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/format/transition.h"
#include "runtime/handlers.h"
#include "runtime/heap/heap.h"
#include "runtime/rootwalk.h"
#include "runtime/rootwalk_roots.h"
#include "simulator/machine.h"

namespace rootwalk::simulator {
namespace {

// A handler's work counts against the budget too, so that a loop that collects for ever is ended
// about as soon as any other. These are rough costs, in the time of a simulated instruction.
constexpr std::uint64_t cost_of_a_stub = 40;
constexpr std::uint64_t cost_of_an_object = 8;
constexpr std::uint64_t cost_of_a_collection = 300;
constexpr std::uint64_t free_bytes_per_instruction = 4096;  // Their marks must be cleared.
constexpr std::uint64_t heap_bytes_per_instruction = 4;
constexpr std::uint64_t zeroed_bytes_per_instruction = 64;
constexpr std::uint64_t stack_bytes_per_instruction = 8;

template <class T>
std::span<std::uint8_t> bytes_of_variable(T& variable) {
  return {const_cast<std::uint8_t*>(reinterpret_cast<volatile std::uint8_t*>(&variable)),
          sizeof(T)};
}

}  // namespace

Address Machine::find_in_runtime(std::string_view name) const {
  const auto found = symbols_.find(name);
  return found == symbols_.end() ? 0 : found->second;
}

void Machine::add_door(const char* name, std::function<void()> door) {
  symbols_[name] = processor.add_door(name, std::move(door));
}

// ---- Stubs ----

void Machine::push(Address word) {
  memory.write(processor[Register::Rsp] - sizeof word, word);
  processor[Register::Rsp] -= sizeof word;
}

runtime::Registers& Machine::enter_stub() {
  processor.spend(cost_of_a_stub);
  const Address top = processor[Register::Rsp];
  const Address saved = top - sizeof(runtime::Registers);
  auto& registers =
      *reinterpret_cast<runtime::Registers*>(memory.writable(saved, top - saved).data());
  read_registers(registers);
  registers.general[dwarf::return_address] = memory.read<Address>(top);
  registers.general[dwarf::rsp] = top + sizeof(Address);
  memory.write(saved - sizeof(Address), stub_return);
  processor[Register::Rsp] = saved - sizeof(Address);
  return registers;
}

void Machine::leave_stub(const runtime::Registers& registers) {
  write_registers(registers);
  processor.jump(registers.general[dwarf::return_address]);
}

void Machine::call_handler(void (*handler)(runtime::Registers&)) {
  const runtime::RootWalk& walk = runtime::the<runtime::RootWalk>();
  const std::uint64_t collections = walk.number();
  runtime::Registers& registers = enter_stub();
  handler(registers);
  if (walk.number() != collections) {
    const runtime::Heap& heap = runtime::heap;
    // A new buffer may have raised the top of the space, so the thread's own says what is in use.
    const Address top = runtime::this_thread.buffer.top;
    const std::uint64_t live = (top != 0 ? top : heap.space.top) - heap.space.begin +
                               (runtime::options().stress ? heap.old.top - heap.old.begin : 0);
    processor.spend(cost_of_a_collection + live / heap_bytes_per_instruction +
                    (heap.space.end - heap.space.top) / free_bytes_per_instruction +
                    (stack_end - processor[Register::Rsp]) / stack_bytes_per_instruction);
  }
  leave_stub(registers);
}

// ---- GC transitions ----

void Machine::begin_transition() {
  runtime::Registers& call = enter_stub();
  runtime::rootwalk_on_foreign_call(call);
  const Address bytes_on_stack = call.general[dwarf::r10];
  if (static_cast<std::int64_t>(bytes_on_stack) < 0) {
    processor[Register::Rsp] = call.general[dwarf::rsp] - sizeof(Address);
  } else {
    processor[Register::Rbp] = processor[Register::Rsp] += sizeof(Address);
    for (Address left = bytes_on_stack; left != 0; left -= sizeof(Address)) {
      push(memory.read<Address>(call.general[dwarf::rsp] + left - sizeof(Address)));
    }
    push(transition_return_);
  }
  processor.jump(call.general[dwarf::r11]);
}

// The callee returns to this door.
void Machine::end_transition() {
  auto& call = *reinterpret_cast<runtime::Registers*>(
      memory.writable(processor[Register::Rbp], sizeof(runtime::Registers)).data());
  runtime::rootwalk_on_foreign_return();
  call.general[dwarf::rax] = processor[Register::Rax];
  call.general[dwarf::rdx] = processor[Register::Rdx];
  if (call.general[dwarf::return_address] == blocking_return) {
    // The frame of rw_call_blocking has a word of padding, and nothing more to do.
    call.general[dwarf::return_address] =
        memory.read<Address>(call.general[dwarf::rsp] + sizeof(Address));
    call.general[dwarf::rsp] += 2 * sizeof(Address);
  }
  leave_stub(call);
}

// ---- The list ----

void Machine::add_doors() {
  using enum Register;
  using namespace runtime;
  Processor& cpu = processor;
  const auto add_stub = [&](const char* name, void (*handler)(Registers&)) {
    add_door(name, [this, handler] { call_handler(handler); });
  };
  const auto integer = [&cpu](Register reg) { return static_cast<std::int64_t>(cpu[reg]); };

  add_door("rw_alloc", [this, &cpu, integer] {
    const std::uint64_t bytes = cpu[Rdi] * word_size + cpu[Rsi];
    cpu[Rax] = allocate_quickly(integer(Rdi), integer(Rsi));
    if (cpu[Rax] == 0) call_handler(rootwalk_on_alloc);
    cpu.budget -= std::min(cpu.budget, cost_of_an_object + bytes / zeroed_bytes_per_instruction);
  });
  add_door("rw_safepoint", [this] {
    if (needs_slow_poll()) call_handler(rootwalk_on_safepoint);
  });
  add_stub("rw_collect", rootwalk_on_collect);
  add_stub("rw_update_roots", rootwalk_on_update_roots);
  add_stub("rw_update_all_roots", rootwalk_on_update_all_roots);
  add_stub("rw_print_deopt_state", rootwalk_on_print_deopt_state);
  add_stub("__llvm_deoptimize", rootwalk_on_deoptimize);

  add_door("rw_add_root", [&cpu] { add_root(cpu[Rdi]); });
  add_door("rw_remove_root", [&cpu] { remove_root(cpu[Rdi]); });
  add_door("rw_remember", [&cpu, integer] { remember(cpu[Rdi], integer(Rsi)); });
  add_door("rw_audit_store", [&cpu, integer] { audit_store(cpu[Rdi], integer(Rsi)); });
  add_door("rw_patch_call", [&cpu, integer] { patch_call(integer(Rdi), integer(Rsi), cpu[Rdx]); });
  add_door("rw_set_value_format", [&cpu] { rw_set_value_format(cpu[Rdi], cpu[Rsi], cpu[Rdx]); });
  add_door("rw_print_i64", [&cpu, integer] {
    cpu.spend(cost_of_a_stub);
    rw_print_i64(integer(Rdi));
  });
  add_door("rw_print_f64", [&cpu] {
    cpu.spend(cost_of_a_stub);
    rw_print_f64(std::bit_cast<double>(cpu[Xmm0]));
  });

  add_door("rw_throw", [this] { throw_from(enter_stub()); });
  add_door("_Unwind_Resume", [this, &cpu] { land(enter_stub(), cpu[Rdi]); });
  add_door("rw_catch", [this, &cpu] { cpu[Rax] = catch_payload(memory.read<Address>(cpu[Rsp])); });
  // unwinder.cpp does this one's work, so only its address is wanted.
  add_door("__gxx_personality_v0", [] {
    throw LibraryStop{LibraryStop::Kind::Unsupported, "a call of __gxx_personality_v0"};
  });

  add_door("rw_call_foreign", [this] { begin_transition(); });
  transition_return_ = cpu.add_door("rw_call_foreign", [this] { end_transition(); });
  add_door("rw_call_blocking", [this, &cpu] {
    push(0);
    push(blocking_return);
    cpu[R11] = std::exchange(cpu[Rdi], cpu[Rsi]);
    begin_transition();
  });
  // At the return address of a transition is the nop that describes its arguments.
  const std::uint32_t info = transition::make_info(/*registers=*/1, /*stack_bytes=*/0);
  std::uint8_t* nop = memory.map(blocking_return, transition::nop_opcode.size() + sizeof info,
                                 Rights::Read, "rw_call_blocking");
  std::memcpy(nop + transition::nop_opcode.size(), &info, sizeof info);

  // A frame is named for the byte before its return address.
  name_code("the C library", return_to_door - 1);
  name_code("the runtime", stub_return - 1);
  name_code("rw_call_foreign", transition_return_ - 1);
  name_code("rw_call_blocking", blocking_return - 1);

  symbols_["rw_poll_requested"] = poll_flag_address;
  memory.borrow(poll_flag_address, bytes_of_variable(rw_poll_requested), Rights::ReadWrite,
                "rw_poll_requested");
  symbols_["rw_old_space"] = old_space_address;
  memory.borrow(old_space_address, bytes_of_variable(rw_old_space), Rights::ReadWrite,
                "rw_old_space");
}

}  // namespace rootwalk::simulator
