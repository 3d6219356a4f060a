// Loading decodes each function to an array of Steps, and a door is an array of one. Running is
// then a loop: do a step, and find the one at rip, which is usually the next in its array. A call
// only pushes and jumps, so the host's stack grows with callbacks alone.
#include "target/x64/simulator/processor.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "ir/diagnostic.h"
#include "target/x64/assembly.h"
#include "target/x64/simulator/meanings.h"

namespace rootwalk::simulator {
namespace {

using machine::Anchor;
using machine::Argument;
using machine::Assembly;

// ---- Decoding ----

class Decoder {
 public:
  Decoder(const Memory& memory, const machine::Function& function, const emit::Account& account,
          Address start)
      : memory_(memory),
        function_(function),
        account_(account),
        start_(start),
        blocks_(function.blocks.size()) {
    for (const emit::EncodedInstruction& encoded : account.instructions) {
      if (encoded.place == 0) blocks_[encoded.block] = start + encoded.offset;
    }
  }

  // Expands the function as the emitter did, so that the account has a piece for each Assembly.
  std::vector<Step> decode(const ir::Module& module) {
    std::vector<Assembly> code;
    const std::vector<machine::BlockId>& layout = function_.layout;
    for (std::size_t i = 0; i < layout.size(); ++i) {
      const machine::BlockId next = i + 1 < layout.size() ? layout[i + 1] : machine::BlockId{};
      for (const machine::Instruction& instruction : function_.instructions(layout[i])) {
        expand({module, function_, layout[i], next}, instruction, code);
      }
    }
    steps_.reserve(code.size() + 1);
    for (std::size_t i = 0; i < code.size(); ++i) add(code[i], account_.pieces.at(i));
    return std::move(steps_);
  }

 private:
  void add(const Assembly& assembly, const emit::EncodedPiece& piece) {
    const Address address = start_ + piece.offset;
    pad_to(address);
    if (assembly.kind == Assembly::Kind::LoopTop) {
      loop_top_ = address;
      return;
    }
    Step step{meaning_of(assembly), address, piece.length, assembly.condition};
    if (!step.meaning) {
      throw Error(fmt::format("internal error: can't simulate `{}`", mnemonic_of(assembly)));
    }
    step.a = operand(assembly.arguments[0], piece, 8);
    step.b = operand(assembly.arguments[1], piece, step.a.size);
    step.c = operand(assembly.arguments[2], piece, step.a.size);
    if (assembly.kind == Assembly::Kind::LoopBack) step.a.value = loop_top_;
    steps_.push_back(step);
  }

  // The padding that aligns a block is one step.
  void pad_to(Address address) {
    const Address end = steps_.empty() ? start_ : steps_.back().address + steps_.back().length;
    if (end == address) return;
    steps_.push_back(
        {meaning_of({.mnemonic = "nop"}), end, static_cast<std::uint32_t>(address - end)});
  }

  // An immediate has no size of its own, and takes `size`.
  Operand operand(const Argument& argument, const emit::EncodedPiece& piece,
                  std::uint8_t size) const {
    const auto constant = [](std::uint64_t value) {
      return Operand{.kind = Operand::Kind::Constant, .value = value};
    };
    switch (argument.kind) {
      case Argument::Kind::None: return {};
      case Argument::Kind::Register: return {Operand::Kind::Register, argument.size, argument.reg};
      case Argument::Kind::Immediate: return constant(argument.value & low_mask(8 * size));
      case Argument::Kind::Block: return constant(blocks_[machine::BlockId{argument.id}]);
      case Argument::Kind::Symbol: return constant(linked_address(piece));
      case Argument::Kind::Memory: break;
    }
    if (argument.anchor == Anchor::ThreadPointer) return {Operand::Kind::ThreadPointer};
    const Address offset = argument.anchor == Anchor::None ? argument.value : linked_address(piece);
    return {Operand::Kind::Memory, argument.size,  argument.reg,
            argument.index,        argument.scale, offset};
  }

  // The linker has filled the hole with a distance from the end of the instruction.
  Address linked_address(const emit::EncodedPiece& piece) const {
    const Address address = start_ + piece.offset;
    return address + piece.length + memory_.read<std::int32_t>(address + piece.hole);
  }

  const Memory& memory_;
  const machine::Function& function_;
  const emit::Account& account_;
  Address start_;
  Table<machine::BlockId, Address> blocks_;
  Address loop_top_ = 0;
  std::vector<Step> steps_;
};

// Ends each array of steps, so that every real step has a next one to look at.
constexpr Step end_of_steps = {
    [](Cpu& /*cpu*/, const Step& s) { throw Fault{Fault::Kind::Execute, s.address}; }, UINT64_MAX};

constexpr Address door_spacing = 16;
constexpr Address first_door = return_to_door + door_spacing;
constexpr unsigned most_nested_calls = 200;

}  // namespace

// ---- Running ----

class Processor::Core : public Cpu {
 public:
  explicit Core(Processor& processor) : Cpu{processor, processor.memory()} {
    recent_.fill(&end_of_steps);
  }

  struct Door {
    std::string name;
    std::function<void()> run;
  };
  std::deque<Door> doors;
  std::optional<Address> jump_target;
  Address current = 0;

  void add_steps(Address start, std::vector<Step> steps) {
    steps.push_back(end_of_steps);
    code_.emplace(start, std::move(steps));
  }

  void call(Address function) {
    if (nesting_.depth == most_nested_calls) throw Fault{Fault::Kind::TooDeep, 0, current};
    const Nesting outer = nesting_;
    const Address door = current, rsp = processor[Register::Rsp];
    const Address return_address = outer.depth == 0 ? return_to_host : return_to_door;
    try {
      if (outer.depth != 0) push(0);
      push(return_address);
      nesting_ = {outer.depth + 1, outer.depth == 0 ? UINT64_MAX : processor[Register::Rsp]};
      run(function, return_address);
    } catch (Fault& fault) {
      nesting_ = outer;
      fault.instruction = current;
      throw;
    } catch (...) {
      nesting_ = outer;
      throw;
    }
    nesting_ = outer;
    current = door;
    processor[Register::Rsp] = rsp;
  }

  static void enter_door(Cpu& cpu, const Step& step) {
    Core& core = static_cast<Core&>(cpu);
    try {
      core.doors[step.a.value].run();
    } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch): the jump is finished below.
    }
    if (core.jump_target && core.processor[Register::Rsp] > core.nesting_.return_slot) {
      throw Abandoned{};
    }
    core.rip = core.jump_target ? *core.jump_target : core.pop();
    core.jump_target.reset();
  }

 private:
  // Thrown through a door whose callback will never return.
  struct Abandoned {};
  struct Nesting {
    unsigned depth = 0;       // How many uses of `call` are under way.
    Address return_slot = 0;  // Where the innermost callback's return address is.
  };

  void run(Address start, Address end) {
    for (const Step* step = find(start);;) {
      current = step->address;
      processor.spend(1);
      if (processor.observer) [[unlikely]] {
        processor.observer(current);
      }
      rip = step->address + step->length;
      step->meaning(*this, *step);
      if ((++step)->address == rip) continue;
      if (rip == end) return;
      step = find(rip);
    }
  }

  const Step* find(Address address) {
    const Step*& recent = recent_[address % recent_.size()];
    if (recent->address != address) recent = search(address);
    return recent;
  }

  const Step* search(Address address) const {
    if (const auto next = code_.upper_bound(address); next != code_.begin()) {
      const std::vector<Step>& steps = std::prev(next)->second;
      const auto found = std::ranges::lower_bound(steps, address, {}, &Step::address);
      if (found->address == address) return &*found;
    }
    throw Fault{Fault::Kind::Execute, address};
  }

  std::map<Address, std::vector<Step>> code_;  // By their first addresses.
  std::array<const Step*, 4096> recent_;       // The targets of recent jumps.
  Nesting nesting_;
};

Processor::Processor(Memory& memory) : memory_(memory), core_(std::make_unique<Core>(*this)) {}

Processor::~Processor() = default;

void Processor::load(const ir::Module& module, const machine::Function& function,
                     const emit::Account& account, Address start) {
  core_->add_steps(start, Decoder(memory_, function, account, start).decode(module));
}

Address Processor::add_door(std::string name, std::function<void()> door) {
  const std::size_t index = core_->doors.size();
  const Address address = first_door + door_spacing * index;
  if (address >= doors_end) throw Error("unsupported: the program uses too many outside functions");
  core_->doors.push_back({std::move(name), std::move(door)});
  core_->add_steps(address,
                   {{.meaning = Core::enter_door, .address = address, .a = {.value = index}}});
  return address;
}

std::string_view Processor::door_at(Address address) const {
  const Address index = (address - first_door) / door_spacing;
  if (address % door_spacing != 0 || index >= core_->doors.size()) return {};
  return core_->doors[index].name;
}

std::uint64_t Processor::call(Address function, std::initializer_list<std::uint64_t> arguments) {
  std::size_t index = 0;
  for (const std::uint64_t argument : arguments) (*this)[argument_registers.at(index++)] = argument;
  core_->call(function);
  return (*this)[Register::Rax];
}

void Processor::jump(Address target) { core_->jump_target = target; }

Address Processor::instruction() const { return core_->current; }

}  // namespace rootwalk::simulator
