#include "emit/encoder.h"

#include <asmjit/x86.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <unordered_map>

#include "emit/opcodes.h"
#include "ir/diagnostic.h"
#include "target/x64/instructions.h"

namespace rootwalk::emit {
namespace {

namespace x86 = asmjit::x86;
using machine::Anchor;
using machine::Argument;
using machine::Assembly;
using machine::Register;

// asmjit doesn't say where it put a displacement, so a hole is encoded as this and then looked for.
// Its bytes can't be a prefix, an opcode and the ModRM byte of a rip-relative address.
constexpr std::int32_t hole_marker = 0x7F7F7F7F;
constexpr std::uint32_t hole_bytes = sizeof hole_marker;

asmjit::Operand register_operand(Register reg, unsigned size) {
  const unsigned id = machine::number(reg) % 16;
  if (machine::bank_of(reg) == machine::Bank::Sse) return x86::xmm(id);
  switch (size) {
    case 1: return x86::gpb(id);
    case 2: return x86::gpw(id);
    case 4: return x86::gpd(id);
    default: return x86::gpq(id);
  }
}

asmjit::Operand memory_operand(const Argument& memory) {
  if (memory.anchor != Anchor::None) return x86::ptr(x86::rip, hole_marker, memory.size);
  const auto offset = static_cast<std::int32_t>(memory.value);
  const x86::Gp base = x86::gpq(machine::number(memory.reg));
  if (memory.index == Register::None) return x86::ptr(base, offset, memory.size);
  const x86::Gp index = x86::gpq(machine::number(memory.index));
  const unsigned shift = std::countr_zero(memory.scale);
  if (memory.reg != Register::None) return x86::ptr(base, index, shift, offset, memory.size);
  return x86::ptr_abs(static_cast<std::uint64_t>(memory.value), index, shift, memory.size);
}

asmjit::Operand operand(const Argument& argument) {
  switch (argument.kind) {
    case Argument::Kind::Register: return register_operand(argument.reg, argument.size);
    case Argument::Kind::Immediate: return asmjit::Imm(argument.value);
    case Argument::Kind::Memory: return memory_operand(argument);
    default: return {};
  }
}

}  // namespace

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

struct Encoder::State {
  asmjit::CodeHolder code;
  x86::Assembler assembler;
  std::unordered_map<const char*, asmjit::InstId> ids;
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
    jump[0] = opcode::short_jump_if + static_cast<std::uint8_t>(condition);
    jump[1] = loop_top - (offset() + jump.size());
    append(jump);
  }

  asmjit::InstId id_of(const Assembly& assembly) {
    const std::string_view text = assembly.mnemonic;
    if (assembly.kind == Assembly::Kind::Conditional) {
      const auto condition = static_cast<x86::CondCode>(assembly.condition);
      return text == "set" ? x86::Inst::setccFromCond(condition)
                           : x86::Inst::cmovccFromCond(condition);
    }
    const auto [entry, is_new] = ids.try_emplace(text.data());
    if (is_new)
      entry->second = asmjit::InstAPI::stringToInstId(asmjit::Arch::kX64, text.data(), text.size());
    return entry->second;
  }

  // Returns the offset of the hole.
  std::uint32_t clear_marker(std::uint32_t from) const {
    std::uint8_t* const bytes = assembler.bufferData();
    while (std::memcmp(bytes + from, &hole_marker, hole_bytes) != 0) ++from;
    std::memset(bytes + from, 0, hole_bytes);
    return from;
  }

  std::uint32_t encode_with_asmjit(const Assembly& assembly) {
    const std::uint32_t start = offset();
    const auto& [first, second, third] = assembly.arguments;
    const asmjit::Error error =
        assembler.emit(id_of(assembly), operand(first), operand(second), operand(third));
    if (error != asmjit::kErrorOk) {
      throw Error(fmt::format("internal error: can't encode `{}`: {}", assembly.mnemonic,
                              asmjit::DebugUtils::errorAsString(error)));
    }
    const bool has_hole = first.anchor != Anchor::None || second.anchor != Anchor::None;
    return has_hole ? clear_marker(start) : no_index;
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
  if (first.kind == Argument::Kind::Symbol) {
    const std::uint8_t byte = assembly.mnemonic == "call" ? opcode::call : opcode::jump;
    state_->append(std::array<std::uint8_t, 1 + hole_bytes>{byte});
    return offset() - hole_bytes;
  }
  switch (assembly.kind) {
    case Assembly::Kind::Nops: state_->append_sled(first.value); return no_index;
    case Assembly::Kind::LoopTop: state_->loop_top = offset(); return no_index;
    case Assembly::Kind::LoopBack: state_->jump_to_loop_top(assembly.condition); return no_index;
    default: return state_->encode_with_asmjit(assembly);
  }
}

std::uint32_t Encoder::offset() const { return state_->offset(); }

std::span<const std::uint8_t> Encoder::bytes() const {
  return {state_->assembler.bufferData(), offset()};
}

void Encoder::clear() { state_->assembler.setOffset(0); }

}  // namespace rootwalk::emit
