#include "emit/function_code.h"

#include <algorithm>

namespace rootwalk::emit {

using machine::Anchor;
using machine::Argument;
using machine::Assembly;
using machine::BlockId;
using machine::Opcode;

constexpr std::uint32_t entry_bytes = 8;  // Of a literal, and of an entry of a jump table.

void FunctionCode::emit(const machine::Function& function, Account* account) {
  function_ = &function;
  encoder_.clear();
  blocks_.assign(function.blocks.size());
  holes_.clear();
  calls_.clear();
  frame_changes_.clear();
  frame_state_ = {};

  place_literals_and_tables();
  const std::vector<BlockId>& layout = function.layout;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    encode_block(layout[i], i + 1 < layout.size() ? layout[i + 1] : BlockId{}, account);
  }
  size_ = place_blocks(function, blocks_);

  const ir::GlobalId id = module_.functions[function.origin].global;
  const ir::Global& global = module_.globals[id];
  const SectionId section = image_.section_for(global, sections::code, SectionKind::Code);
  const std::uint32_t offset = image_.align(section, std::max(code_alignment, global.alignment));
  image_.define(symbol_of(id), section, offset, size_);
  // Not the function's symbol: a linker may give that to another definition.
  start_ = image_.place(section, offset);
  copy_into(section);
  fill_jump_tables();
  if (account) complete(*account, section);
}

void FunctionCode::place_literals_and_tables() {
  if (!function_->literals.empty()) {
    literals_ = image_.place(sections::read_only, image_.align(sections::read_only, entry_bytes));
    for (const std::uint64_t bits : function_->literals) {
      image_.writer(sections::read_only).u64(bits);
    }
  }
  jump_tables_.clear();
  for (const std::vector<std::uint32_t>& table : function_->jump_tables) {
    const std::uint32_t offset = image_.align(sections::relocated, entry_bytes);
    jump_tables_.push_back(image_.place(sections::relocated, offset));
    image_[sections::relocated].bytes.resize(offset + entry_bytes * table.size());
  }
}

// Encoding the bodies.

Mark FunctionCode::here(BlockId block) const {
  return {block, encoder_.offset() - blocks_[block].body.first};
}

void FunctionCode::encode_block(BlockId block, BlockId next_block, Account* account) {
  const machine::Function& function = *function_;
  const machine::Surroundings surroundings{module_, function, block, next_block};
  blocks_[block].body.first = encoder_.offset();
  const bool has_frame = function.blocks[block].has_frame;
  set_frame_state({block, 0}, has_frame ? state_after_prologue(function.frame) : FrameState{});

  std::uint32_t place = 0;
  for (const machine::Instruction& instruction : function.instructions(block)) {
    const Opcode opcode = instruction.opcode;
    const bool changes_frame =
        opcode == Opcode::Prologue || opcode == Opcode::Return || opcode == Opcode::TailCall;
    const Mark start = (account || opcode == Opcode::Call) ? here(block) : Mark{};
    expansion_.clear();
    expand(surroundings, instruction, expansion_);
    for (const Assembly& assembly : expansion_) {
      encode(block, assembly);
      if (opcode == Opcode::Call &&
          (assembly.mnemonic == "call" || assembly.kind == Assembly::Kind::Nops))
        calls_.push_back({&instruction, start, here(block)});
      if (changes_frame) set_frame_state(here(block), state_after(frame_state_, assembly));
    }
    if (account) {
      const std::uint32_t length = here(block).distance - start.distance;
      account->instructions.push_back({block, place++, start.distance, length});
    }
  }
  blocks_[block].body.count = here(block).distance;
}

void FunctionCode::encode(BlockId block, const Assembly& assembly) {
  const Argument& first = assembly.arguments[0];
  if (first.kind == Argument::Kind::Block) {
    const bool is_conditional = assembly.kind == Assembly::Kind::Conditional;
    blocks_[block].jumps[is_conditional ? 0 : 1] = {BlockId{first.id}, is_conditional,
                                                    assembly.condition};
    return;
  }
  const std::uint32_t hole = encoder_.encode(assembly);
  if (hole != no_index) {
    add_hole({block, hole - blocks_[block].body.first}, assembly, encoder_.offset() - hole);
  }
}

void FunctionCode::add_hole(Mark mark, const Assembly& assembly, std::uint32_t bytes_to_end) {
  const bool is_second = assembly.arguments[1].anchor != Anchor::None;
  const Argument& argument = assembly.arguments[is_second ? 1 : 0];
  Hole hole{mark, FixupKind::Relative32};
  if (argument.anchor == Anchor::Literal) {
    hole.target = {literals_.symbol, literals_.addend + entry_bytes * argument.id};
  } else if (argument.anchor == Anchor::JumpTable) {
    hole.target = jump_tables_[argument.id];
  } else {
    const Position user = module_.globals[module_.functions[function_->origin].global].position;
    hole.target = {image_.symbol_for(function_->symbols[machine::SymbolId{argument.id}], user)};
    if (argument.anchor == Anchor::GotEntry) hole.kind = FixupKind::Got;
    if (argument.kind == Argument::Kind::Symbol) hole.kind = FixupKind::Call;
  }
  hole.target.addend += argument.value;
  if (argument.anchor == Anchor::FarAddress) hole.target = image_.pointer_to(hole.target);
  // The processor counts from the end of the instruction, and a fix-up from its hole.
  hole.target.addend -= bytes_to_end;
  holes_.push_back(hole);
}

void FunctionCode::set_frame_state(Mark from, FrameState state) {
  if (state == frame_state_) return;
  frame_state_ = state;
  frame_changes_.push_back({from, state});
}

// Copying into place.

void FunctionCode::copy_into(SectionId section) {
  ByteWriter out = image_.writer(section);
  const std::uint32_t start = out.offset();
  const std::span<const std::uint8_t> bodies = encoder_.bytes();
  for (const BlockId block : function_->layout) {
    const BlockCode& code = blocks_[block];
    append_nops(image_[section].bytes, start + code.offset - out.offset());
    out.append(bodies.subspan(code.body.first, code.body.count));
    for (const Jump& jump : code.jumps) {
      if (!jump.target) continue;
      write_jump(out, jump, std::int64_t{start} + blocks_[jump.target].offset - out.offset());
    }
  }
  for (const auto& [mark, kind, target] : holes_) {
    image_[section].fixups.push_back({start + offset_of(mark), kind, target.symbol, target.addend});
  }
}

void FunctionCode::fill_jump_tables() {
  if (jump_tables_.empty()) return;
  for (const BlockId block : function_->layout) {
    const machine::Instruction& last = function_->instructions(block).back();
    if (last.opcode != Opcode::JumpTable) continue;
    auto entry = static_cast<std::uint32_t>(jump_tables_[last.immediate].addend);
    for (const std::uint32_t place : function_->jump_tables[last.immediate]) {
      const std::uint32_t target = blocks_[function_->successors(block)[place].target].offset;
      image_[sections::relocated].fixups.push_back(
          {entry, FixupKind::Absolute64, start_.symbol, start_.addend + target});
      entry += entry_bytes;
    }
  }
}

// So far the instructions' offsets are within their blocks, and the terminators lack their jumps.
void FunctionCode::complete(Account& account, SectionId section) const {
  account.section = section;
  account.offset = start_.addend;
  account.size = size_;
  for (EncodedInstruction& encoded : account.instructions) {
    const BlockCode& code = blocks_[encoded.block];
    if (function_->instructions(encoded.block)[encoded.place].is_terminator()) {
      encoded.length = code.length() - encoded.offset;
    }
    encoded.offset += code.offset;
  }
}

}  // namespace rootwalk::emit
