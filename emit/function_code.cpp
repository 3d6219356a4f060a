#include "emit/function_code.h"

#include <algorithm>

namespace rootwalk::emit {
namespace {

using machine::Anchor;
using machine::Argument;
using machine::Assembly;
using machine::BlockId;
using machine::Mnemonic;
using machine::Opcode;
using machine::Register;

constexpr std::uint32_t code_alignment = 16;
constexpr std::uint8_t short_jump_bytes = 2;
// Shortening one jump may bring another into range. A bound keeps the time linear.
constexpr int shortening_rounds = 3;

FrameState built_frame(const machine::Frame& frame) {
  return {.depth = frame.has_frame_pointer() ? 16 : 8 + frame.size(),
          .saved = static_cast<std::uint32_t>(frame.saved.size()),
          .uses_frame_pointer = frame.has_frame_pointer()};
}

// The effect of an instruction of a prologue or epilogue. A popped register still counts as saved:
// nothing overwrites the 128 bytes below rsp.
FrameState after(FrameState state, const Assembly& assembly) {
  const Mnemonic mnemonic = assembly.mnemonic;
  const Register reg = assembly.arguments[0].reg;
  if (mnemonic == Mnemonic::Push) ++state.saved;
  if (state.uses_frame_pointer) {
    if (mnemonic == Mnemonic::Pop && reg == Register::Rbp) return {.saved = state.saved};
    return state;
  }
  if (mnemonic == Mnemonic::Mov && reg == Register::Rbp) state.uses_frame_pointer = true;
  if (mnemonic == Mnemonic::Push) state.depth += 8;
  if (mnemonic == Mnemonic::Pop) state.depth -= 8;
  if (mnemonic == Mnemonic::Sub && reg == Register::Rsp) state.depth += assembly.arguments[1].value;
  if (mnemonic == Mnemonic::Add && reg == Register::Rsp) state.depth -= assembly.arguments[1].value;
  return state;
}

}  // namespace

void FunctionCode::emit(const machine::Function& function, Account* account) {
  function_ = &function;
  encoder_.clear();
  pieces_.assign(function.blocks.size());
  holes_.clear(), calls_.clear(), frame_changes_.clear();
  frame_state_ = {};

  place_literals_and_tables();
  const std::vector<BlockId>& layout = function.layout;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    encode_block(layout[i], i + 1 < layout.size() ? layout[i + 1] : BlockId{}, account);
  }
  for (int round = 0; round < shortening_rounds; ++round) {
    place_blocks(/*assume_most_padding=*/true);
    if (!shorten_jumps()) break;
  }
  place_blocks(/*assume_most_padding=*/false);

  const ir::GlobalId id = module_.functions[function.origin].global;
  const ir::Global& global = module_.globals[id];
  const SectionId section = image_.section_for(global, sections::code);
  const std::uint32_t offset = image_.align(section, std::max(code_alignment, global.alignment));
  Symbol& symbol = image_[symbol_of(id)];
  symbol.section = section, symbol.offset = offset, symbol.size = size_;
  // Not the function's symbol: a linker may give that to another definition.
  start_ = image_.place(section, offset);
  copy_into(section);
  fill_jump_tables();
  if (account) complete(*account, section);
}

void FunctionCode::place_literals_and_tables() {
  if (!function_->literals.empty()) {
    literals_ = image_.place(sections::read_only, image_.align(sections::read_only, 8));
    for (const std::uint64_t bits : function_->literals) {
      image_.writer(sections::read_only).u64(bits);
    }
  }
  jump_tables_.clear();
  for (const std::vector<std::uint32_t>& table : function_->jump_tables) {
    const std::uint32_t offset = image_.align(sections::relocated, 8);
    jump_tables_.push_back(image_.place(sections::relocated, offset));
    image_[sections::relocated].bytes.resize(offset + 8 * table.size());
  }
}

// Encoding the bodies.

Mark FunctionCode::here(BlockId block) const {
  return {block, encoder_.offset() - pieces_[block].body.first};
}

void FunctionCode::encode_block(BlockId block, BlockId next_block, Account* account) {
  const machine::Function& function = *function_;
  const machine::Surroundings surroundings{module_, function, block, next_block};
  pieces_[block].body.first = encoder_.offset();
  set_frame_state({block, 0},
                  function.blocks[block].has_frame ? built_frame(function.frame) : FrameState{});
  std::uint32_t place = 0;
  for (const machine::Instruction& instruction : function.instructions(block)) {
    const Opcode opcode = instruction.opcode;
    const bool changes_frame =
        opcode == Opcode::Prologue || opcode == Opcode::Return || opcode == Opcode::TailCall;
    const Mark start = account || opcode == Opcode::Call ? here(block) : Mark{};
    expansion_.clear();
    expand(surroundings, instruction, expansion_);
    for (const Assembly& assembly : expansion_) {
      encode(block, assembly);
      if (changes_frame) set_frame_state(here(block), after(frame_state_, assembly));
    }
    if (opcode == Opcode::Call) calls_.push_back({&instruction, start, here(block)});
    if (account) {
      const std::uint32_t length = here(block).distance - start.distance;
      account->instructions.push_back({block, place++, start.distance, length});
    }
  }
  pieces_[block].body.count = here(block).distance;
}

void FunctionCode::encode(BlockId block, const Assembly& assembly) {
  Piece& piece = pieces_[block];
  if (assembly.arguments[0].kind == Argument::Kind::Block) {
    const bool is_conditional = assembly.mnemonic == Mnemonic::J;
    piece.jumps[is_conditional ? 0 : 1] = {BlockId{assembly.arguments[0].id}, is_conditional,
                                           assembly.condition,
                                           static_cast<std::uint8_t>(is_conditional ? 6 : 5)};
    return;
  }
  const std::uint32_t hole = encoder_.encode(assembly);
  if (hole != no_index) {
    add_hole({block, hole - piece.body.first}, assembly, encoder_.offset() - hole);
  }
}

void FunctionCode::add_hole(Mark mark, const Assembly& assembly, std::uint32_t bytes_to_end) {
  const bool is_second = assembly.arguments[1].anchor != Anchor::None;
  const Argument& argument = assembly.arguments[is_second ? 1 : 0];
  Hole hole{mark, FixupKind::Relative32};
  if (argument.anchor == Anchor::Literal) {
    hole.target = {literals_.symbol, literals_.addend + 8 * argument.id};
  } else if (argument.anchor == Anchor::JumpTable) {
    hole.target = jump_tables_[argument.id];
  } else {
    const Position user = module_.globals[module_.functions[function_->origin].global].position;
    hole.target = {image_.symbol_for(function_->symbols[machine::SymbolId{argument.id}], user)};
    if (argument.anchor == Anchor::GotEntry) hole.kind = FixupKind::Got;
    if (argument.kind == Argument::Kind::Symbol) hole.kind = FixupKind::Call;
  }
  // The processor counts from the end of the instruction, and a fix-up from its hole.
  hole.target.addend += argument.value - bytes_to_end;
  holes_.push_back(hole);
}

void FunctionCode::set_frame_state(Mark from, FrameState state) {
  if (state == frame_state_) return;
  frame_state_ = state;
  frame_changes_.push_back({from, state});
}

// Sizing the jumps. They start long, and all distances are overestimated, so a jump that is found
// near enough stays so whatever happens to the others.

void FunctionCode::place_blocks(bool assume_most_padding) {
  size_ = 0;
  for (const BlockId block : function_->layout) {
    if (function_->blocks[block].is_aligned) {
      size_ = assume_most_padding ? size_ + code_alignment - 1 : align_up(size_, code_alignment);
    }
    pieces_[block].offset = size_;
    size_ += pieces_[block].length();
  }
}

bool FunctionCode::shorten_jumps() {
  bool has_changed = false;
  bool has_long_jump = false;
  for (const BlockId block : function_->layout) {
    Piece& piece = pieces_[block];
    std::int64_t start = piece.offset + piece.body.count;
    for (Jump& jump : piece.jumps) {
      const std::int64_t end = start + jump.length;
      if (jump.length > short_jump_bytes) {
        const std::int64_t target = pieces_[jump.target].offset;
        const bool is_near = target >= end ? target - end <= INT8_MAX
                                           : target - (start + short_jump_bytes) >= INT8_MIN;
        if (is_near) jump.length = short_jump_bytes;
        (is_near ? has_changed : has_long_jump) = true;
      }
      start = end;
    }
  }
  return has_changed && has_long_jump;
}

// Copying into place.

void FunctionCode::copy_into(SectionId section) {
  ByteWriter out = image_.writer(section);
  const std::uint32_t start = out.offset();
  const std::span<const std::uint8_t> bodies = encoder_.bytes();
  for (const BlockId block : function_->layout) {
    const Piece& piece = pieces_[block];
    append_nops(image_[section].bytes, start + piece.offset - out.offset());
    out.append(bodies.subspan(piece.body.first, piece.body.count));
    for (const Jump& jump : piece.jumps) {
      if (!jump.target) continue;
      const auto condition = static_cast<std::uint8_t>(jump.condition);
      const std::uint32_t distance =
          start + pieces_[jump.target].offset - (out.offset() + jump.length);
      if (jump.length == short_jump_bytes) {
        out.u8(jump.is_conditional ? 0x70 + condition : 0xEB);
        out.u8(distance);
      } else {
        if (jump.is_conditional) out.u8(0x0F);
        out.u8(jump.is_conditional ? 0x80 + condition : 0xE9);
        out.u32(distance);
      }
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
      const std::uint32_t target = pieces_[function_->successors(block)[place].target].offset;
      image_[sections::relocated].fixups.push_back(
          {entry, FixupKind::Absolute64, start_.symbol, start_.addend + target});
      entry += 8;
    }
  }
}

void FunctionCode::complete(Account& account, SectionId section) const {
  account.section = section;
  account.offset = start_.addend;
  account.size = size_;
  for (const Piece& piece : pieces_) account.block_offsets.add(piece.offset);
  for (EncodedInstruction& encoded : account.instructions) {
    const Piece& piece = pieces_[encoded.block];
    if (function_->instructions(encoded.block)[encoded.place].is_terminator()) {
      encoded.length = piece.length() - encoded.offset;
    }
    encoded.offset += piece.offset;
  }
}

}  // namespace rootwalk::emit
