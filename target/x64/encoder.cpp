#include "target/x64/encoder.h"

#include <asmjit/x86.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "ir/diagnostic.h"
#include "runtime/format/transition.h"
#include "target/x64/instructions.h"
#include "target/x64/registers.h"

namespace rootwalk::x64 {
namespace {

namespace x86 = asmjit::x86;
using machine::Anchor;
using machine::Argument;
using machine::Assembly;
using machine::no_register;
using machine::Register;

// Each is followed by the distance from the instruction's end to its target: 1 byte if it is short,
// and otherwise 4. The condition is added to those that have one.
namespace opcode {
constexpr std::uint8_t call = 0xE8;
constexpr std::uint8_t jump = 0xE9;
constexpr std::uint8_t short_jump = 0xEB;
constexpr std::uint8_t short_jump_if = 0x70;
constexpr std::uint8_t jump_if = 0x80;  // After `escape`.
constexpr std::uint8_t escape = 0x0F;
constexpr std::uint8_t lock = 0xF0;  // A prefix, with no distance.
}  // namespace opcode

// asmjit doesn't say where it put a displacement, so a hole is encoded as this and then looked for.
// Its bytes can't be a prefix, an opcode and the ModRM byte of a rip-relative address.
constexpr std::int32_t hole_marker = 0x7F7F7F7F;
constexpr std::uint32_t hole_bytes = sizeof hole_marker;

asmjit::Operand register_operand(Register reg, unsigned size) {
  const unsigned id = encoding_of(reg);
  if (bank_of(reg) == machine::Bank::Float) return x86::xmm(id);
  if (size == 1) return x86::gpb(id);
  if (size == 2) return x86::gpw(id);
  if (size == 4) return x86::gpd(id);
  return x86::gpq(id);
}

asmjit::Operand memory_operand(const Argument& memory) {
  if (memory.anchor == Anchor::ThreadPointer) {
    x86::Mem first_word = x86::ptr_abs(0, memory.size);
    first_word.setSegment(x86::fs);
    return first_word;
  }
  if (memory.anchor != Anchor::None) return x86::ptr(x86::rip, hole_marker, memory.size);
  const auto offset = static_cast<std::int32_t>(memory.value);
  const x86::Gp base = x86::gpq(encoding_of(memory.reg));
  if (memory.index == no_register) return x86::ptr(base, offset, memory.size);
  const x86::Gp index = x86::gpq(encoding_of(memory.index));
  const unsigned shift = std::countr_zero(memory.scale);
  if (memory.reg != no_register) return x86::ptr(base, index, shift, offset, memory.size);
  return x86::ptr_abs(static_cast<std::uint64_t>(memory.value), index, shift, memory.size);
}

asmjit::Operand operand(const Argument& argument) {
  switch (argument.kind) {
    case Argument::Kind::Register: return register_operand(argument.reg, argument.size);
    case Argument::Kind::Immediate: return asmjit::Imm(argument.value);
    case Argument::Kind::Memory: return memory_operand(argument);
    case Argument::Kind::None:
    case Argument::Kind::Symbol:  // These two never reach asmjit.
    case Argument::Kind::Block: break;
  }
  return {};
}

// asmjit's number for the mnemonic; kIdNone if it has none.
asmjit::InstId look_up(const Assembly& assembly) {
  const std::string text = mnemonic_of(assembly);
  return asmjit::InstAPI::stringToInstId(asmjit::Arch::kX64, text.data(), text.size());
}

}  // namespace

bool has_known_mnemonic(const Assembly& assembly) {
  const bool is_for_asmjit = assembly.kind == Assembly::Kind::Plain ||
                             assembly.kind == Assembly::Kind::Conditional ||
                             assembly.kind == Assembly::Kind::Locked;
  return !is_for_asmjit || look_up(assembly) != x86::Inst::kIdNone;
}

struct Encoder::State {
  asmjit::CodeHolder code;
  x86::Assembler assembler;
  // What `look_up` has said, by the address of the mnemonic's string literal and the condition.
  struct Known {
    const char* mnemonic;
    machine::Condition condition;
    asmjit::InstId id;
  };
  std::vector<Known> known;
  HashIndex known_index;
  std::uint32_t loop_top = 0;

  std::uint32_t offset() const { return static_cast<std::uint32_t>(assembler.offset()); }

  void append(std::span<const std::uint8_t> bytes) { assembler.embed(bytes.data(), bytes.size()); }

  void append_sled(std::uint32_t length) {
    std::vector<std::uint8_t> nops;
    append_nops(nops, length);
    append(nops);
  }

  // The loop is part of one instruction's expansion, so it is short.
  void jump_to_loop_top(machine::Condition condition) {
    std::array<std::uint8_t, 2> jump{};
    jump[0] = opcode::short_jump_if + encoding_of(condition);
    jump[1] = loop_top - (offset() + jump.size());
    append(jump);
  }

  // A call or a jump. Returns the offset of the hole.
  std::uint32_t transfer_to_symbol(const Assembly& assembly) {
    const std::uint8_t first = assembly.mnemonic == "call" ? opcode::call : opcode::jump;
    append(std::array<std::uint8_t, 1 + hole_bytes>{first});
    return offset() - hole_bytes;
  }

  // Returns the offset of the hole.
  std::uint32_t clear_marker(std::uint32_t from) const {
    std::uint8_t* const bytes = assembler.bufferData();
    while (std::memcmp(bytes + from, &hole_marker, hole_bytes) != 0) ++from;
    std::memset(bytes + from, 0, hole_bytes);
    return from;
  }

  asmjit::InstId id_of(const Assembly& assembly) {
    const char* const mnemonic = assembly.mnemonic.data();
    const auto hash = mix(std::bit_cast<std::uintptr_t>(mnemonic), encoding_of(assembly.condition));
    const std::uint32_t index = known_index.find_or_add(hash, known.size(), [&](std::uint32_t at) {
      return known[at].mnemonic == mnemonic && known[at].condition == assembly.condition;
    });
    if (index == known.size()) known.push_back({mnemonic, assembly.condition, look_up(assembly)});
    return known[index].id;
  }

  std::uint32_t encode_with_asmjit(const Assembly& assembly) {
    const std::uint32_t start = offset();
    const auto& [first, second, third] = assembly.arguments;
    const asmjit::Error error =
        third.kind == Argument::Kind::None
            ? assembler.emit(id_of(assembly), operand(first), operand(second))
            : assembler.emit(id_of(assembly), operand(first), operand(second), operand(third));
    if (error != asmjit::kErrorOk) {
      throw Error(fmt::format("internal error: can't encode `{}`: {}", mnemonic_of(assembly),
                              asmjit::DebugUtils::errorAsString(error)));
    }
    const bool has_hole = first.anchor != Anchor::None || second.anchor != Anchor::None;
    return has_hole && second.anchor != Anchor::ThreadPointer ? clear_marker(start) : no_index;
  }
};

Encoder::Encoder(bool validate) : state_(std::make_unique<State>()) {
  state_->code.init(asmjit::Environment(asmjit::Arch::kX64));
  state_->code.attach(&state_->assembler);
  if (validate) {
    state_->assembler.addDiagnosticOptions(asmjit::DiagnosticOptions::kValidateAssembler);
  }
}

Encoder::~Encoder() = default;

std::uint32_t Encoder::encode(const Assembly& assembly) {
  const Argument& first = assembly.arguments[0];
  switch (assembly.kind) {
    case Assembly::Kind::Plain:
    case Assembly::Kind::Conditional:
      if (first.kind == Argument::Kind::Symbol) return state_->transfer_to_symbol(assembly);
      return state_->encode_with_asmjit(assembly);
    case Assembly::Kind::Locked:
      state_->append(std::array{opcode::lock});
      return state_->encode_with_asmjit(assembly);
    case Assembly::Kind::LongNop:
      state_->append(transition::nop_opcode);
      state_->assembler.embedUInt32(first.value);
      break;
    case Assembly::Kind::Nops: state_->append_sled(first.value); break;
    case Assembly::Kind::LoopTop: state_->loop_top = offset(); break;
    case Assembly::Kind::LoopBack: state_->jump_to_loop_top(assembly.condition); break;
  }
  return no_index;
}

std::uint32_t Encoder::offset() const { return state_->offset(); }

std::span<const std::uint8_t> Encoder::bytes() const {
  return {state_->assembler.bufferData(), offset()};
}

void Encoder::clear() { state_->assembler.setOffset(0); }

void write_jump(emit::ByteWriter& out, const Jump& jump, std::int64_t distance) {
  const std::uint8_t condition = encoding_of(jump.condition);
  const std::int64_t from_end = distance - jump.length();
  if (jump.is_short) {
    out.u8(jump.is_conditional ? opcode::short_jump_if + condition : opcode::short_jump);
    out.u8(from_end);
  } else {
    if (jump.is_conditional) out.u8(opcode::escape);
    out.u8(jump.is_conditional ? opcode::jump_if + condition : opcode::jump);
    out.u32(from_end);
  }
}

void append_nops(std::vector<std::uint8_t>& bytes, std::uint32_t count) {
  constexpr std::uint32_t longest = 10;
  static constexpr std::uint8_t nops[longest][longest] = {
      {0x90},
      {0x66, 0x90},
      {0x0F, 0x1F, 0x00},
      {0x0F, 0x1F, 0x40, 0x00},
      {0x0F, 0x1F, 0x44, 0x00, 0x00},
      {0x66, 0x0F, 0x1F, 0x44, 0x00, 0x00},
      {0x0F, 0x1F, 0x80, 0x00, 0x00, 0x00, 0x00},
      {0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
      {0x66, 0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
      {0x66, 0x2E, 0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00}};
  while (count != 0) {
    const std::uint32_t length = std::min(count, longest);
    bytes.insert(bytes.end(), nops[length - 1], nops[length - 1] + length);
    count -= length;
  }
}

emit::MachineBytes machine_bytes() {
  return {.trap = 0xCC /* int3 */,
          .jump_through_memory = {0xFF, 0x25} /* jmp [rip + ...] */,
          .load_result = {0x48, 0x8B, 0x05} /* mov rax, [rip + ...] */,
          .return_to_caller = 0xC3 /* ret */};
}

}  // namespace rootwalk::x64
