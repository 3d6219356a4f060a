// An x86-64 processor in software, for the instructions that our own back end chooses.
//
// It runs the Assembly that assembly.h expands each instruction to, at the address that the emitter
// gave it. It doesn't decode the encoder's bytes, so a native run and a simulated one check each
// other. It takes from them only what was written later: the holes that the linker filled, and the
// calls that rw_patch_call puts in sleds.
//
// All that is not the program's own code is behind a *door*: an address at which a function of the
// host runs, and sees the registers.
//
//     const Address twice = processor.add_door("twice", [&] { processor[Rax] = 2 * processor[Rdi];
//     });
//     ... link the image, with that address for @twice ...
//     processor.load(module, function, account, start);
//     processor[Rsp] = end_of_the_stack;
//     const std::uint64_t result = processor.call(start, {20});
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

#include "emit/code_tables.h"
#include "ir/machine.h"
#include "ir/module.h"
#include "target/x64/registers.h"
#include "target/x64/simulator/memory.h"

namespace rootwalk::simulator {

using machine::Register;
using Vector = std::array<std::uint64_t, 2>;  // An SSE register, with its low half first.

// Where a function finds its first integers and pointers.
inline constexpr std::array argument_registers = {Register::Rdi, Register::Rsi, Register::Rdx,
                                                  Register::Rcx, Register::R8,  Register::R9};

// Doors have these addresses, where nothing may be mapped. Code must be loaded within 2 GiB of
// them, so that a call reaches one without the linker's stub.
inline constexpr Address doors_begin = 0x10'0000;
inline constexpr Address doors_end = 0x20'0000;

// The return addresses that `call` pushes. A walk of the stack ends at the first. The second is a
// callback's: above it is a word of padding, and above that the word that rsp pointed at in the
// door, which is the door's own return address. The door has saved no registers.
inline constexpr Address return_to_host = doors_begin;
inline constexpr Address return_to_door = doors_begin + 16;

class Processor {
 public:
  explicit Processor(Memory& memory);
  ~Processor();

  Memory& memory() const { return memory_; }

  // Makes a function runnable. Its linked bytes must be readable at `start`. The module, the
  // function and the account are used only during the call.
  void load(const ir::Module& module, const machine::Function& function,
            const emit::Account& account, Address start);

  // A door is entered as any function is, with rsp at the return address. When it ends, the
  // processor returns for it, unless it has called `jump`. To end the run, it throws.
  Address add_door(std::string name, std::function<void()> door);
  std::string_view door_at(Address address) const;  // Its name, or "" if there is no door.

  // Calls a function with up to six integers or pointers, runs until it returns, and gives rax.
  // Outside a door, rsp must be a multiple of 16. Within one this is a *callback*. Either way rsp
  // is afterwards as it was. A Fault, or whatever a door throws, passes through, and leaves the
  // registers as they were at that moment.
  std::uint64_t call(Address function, std::initializer_list<std::uint64_t> arguments = {});

  // For a door that doesn't return: when it ends, the processor goes on at `target`, with the
  // registers that the door has set. If rsp is then above a callback's return address, the door
  // that made that callback is abandoned, by an exception that it must let pass.
  void jump(Address target);

  // A general register, or the low half of an SSE register.
  std::uint64_t& operator[](Register reg) { return registers_[number(reg)][0]; }
  std::uint64_t operator[](Register reg) const { return registers_[number(reg)][0]; }
  Vector& vector(Register reg) { return registers_[number(reg)]; }
  const Vector& vector(Register reg) const { return registers_[number(reg)]; }

  // Where the processor is: at an instruction, or in a door.
  Address instruction() const;

  // Each instruction and each door costs 1, and a door may charge more for long work. When there is
  // not enough left, the fault is Endless.
  std::uint64_t budget = UINT64_MAX;
  void spend(std::uint64_t cost) {
    if (cost > budget) throw Fault{Fault::Kind::Endless};
    budget -= cost;
  }

  // The address of fs:[0], for thread-local variables.
  Address thread_pointer = 0;

  // If set, this is called before each instruction and each door, with its address. It may be set
  // or cleared within a door.
  std::function<void(Address)> observer;

 private:
  class Core;

  Memory& memory_;
  // One more than there are, which is always zero. An address with no base or index uses that.
  std::array<Vector, machine::register_count + 1> registers_{};
  std::unique_ptr<Core> core_;
};

}  // namespace rootwalk::simulator
