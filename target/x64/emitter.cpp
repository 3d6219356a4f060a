// Encodes a function into the image, and notes the places in it that the tables must describe.
//
// A jump is two bytes long if its target is near, and five or six if not, and how near the target
// is depends on the other jumps. So there are three steps:
//
//  1. Encode each block's *body*: all of it but the jumps at its end.
//  2. Size the jumps, which says where each block goes.
//  3. Copy the bodies into the image, with the jumps between them.
//
// Until the second step, a place in the code is a *mark*: a block, and a distance into it.
#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "emit/image.h"
#include "ir/bits.h"
#include "runtime/format/dwarf.h"
#include "target/x64/assembly.h"
#include "target/x64/encoder.h"
#include "target/x64/frame.h"
#include "target/x64/instructions.h"
#include "target/x64/target.h"

namespace rootwalk::x64 {
namespace {

namespace sections = emit::sections;
using emit::FixupKind;
using emit::FrameState;
using machine::Anchor;
using machine::Argument;
using machine::Assembly;
using machine::BlockId;
using machine::Opcode;
using machine::Register;
using machine::word_bytes;

// The state of the frame, for the unwind table.

// A call has pushed the return address, and nothing else.
constexpr FrameState state_on_entry = {.base = dwarf::rsp, .depth = word_bytes};

FrameState state_after_prologue(const machine::Frame& frame) {
  const machine::FrameAddress return_address = below_return_address(frame, 0);
  return {.base = dwarf_number(return_address.base),
          .depth = return_address.offset + word_bytes,
          .saved = static_cast<std::uint32_t>(frame.saved.size())};
}

// The effect of one instruction of a prologue or an epilogue.
FrameState state_after(FrameState state, const Assembly& assembly) {
  const std::string_view mnemonic = assembly.mnemonic;
  const Register reg = assembly.arguments[0].reg;
  // A popped register still counts as saved: nothing overwrites the 128 bytes below rsp.
  if (mnemonic == "push") ++state.saved;

  if (state.base == dwarf::rbp) {
    // What happens to rsp doesn't matter until the frame pointer is given back.
    if (reg != Register::Rbp || mnemonic != "pop") return state;
    return {.base = dwarf::rsp, .depth = state.depth - word_bytes, .saved = state.saved};
  }
  const std::int64_t amount = assembly.arguments[1].value;
  if (mnemonic == "push") state.depth += word_bytes;
  if (mnemonic == "pop") state.depth -= word_bytes;
  if (reg == Register::Rbp && mnemonic == "mov") state.base = dwarf::rbp;
  if (reg == Register::Rsp && mnemonic == "sub") state.depth += amount;
  if (reg == Register::Rsp && mnemonic == "add") {
    // To pop stack arguments, rsp may go past the return address. That has then been copied up to
    // the new rsp, so the depth is one word.
    state.depth = std::max<std::int64_t>(state.depth - amount, word_bytes);
  }
  return state;
}

// Sizing the jumps. All of them start long, and all padding is taken to be the most that it can be.
// Then a jump that is found near enough stays so, whatever happens to the others.

constexpr std::uint32_t code_alignment = 32;  // Of functions, and of the tops of hot loops.

// A block's code: a body, then perhaps a conditional jump, then perhaps an unconditional one.
struct BlockCode {
  Range body;  // Among the encoder's bytes.
  std::array<Jump, 2> jumps;
  std::uint32_t offset = 0;  // From the start of the function.

  std::uint32_t length() const { return body.count + jumps[0].length() + jumps[1].length(); }
};

using BlockCodes = Table<BlockId, BlockCode>;

enum class Padding : std::uint8_t { Exact, Most };

std::uint32_t set_offsets(const machine::Function& function, BlockCodes& blocks, Padding padding) {
  std::uint32_t size = 0;
  for (const BlockId block : function.layout) {
    if (function.blocks[block].is_aligned) {
      size = padding == Padding::Exact ? align_up(size, code_alignment) : size + code_alignment - 1;
    }
    blocks[block].offset = size;
    size += blocks[block].length();
  }
  return size;
}

// A short jump holds, in one signed byte, the distance from its end. If it goes forward, its target
// moves with its end when it shrinks.
bool can_be_short(std::int64_t start, std::int64_t long_end, std::int64_t target) {
  if (target >= long_end) return target - long_end <= INT8_MAX;
  return target - (start + Jump::short_length) >= INT8_MIN;
}

// Returns whether another round could shorten more.
bool shorten_jumps(const machine::Function& function, BlockCodes& blocks) {
  bool has_changed = false;
  bool has_long_jump = false;
  for (const BlockId block : function.layout) {
    std::int64_t start = blocks[block].offset + blocks[block].body.count;
    for (Jump& jump : blocks[block].jumps) {
      const std::int64_t end = start + jump.length();
      if (jump.target && !jump.is_short) {
        jump.is_short = can_be_short(start, end, blocks[jump.target].offset);
        has_changed |= jump.is_short;
        has_long_jump |= !jump.is_short;
      }
      start = end;
    }
  }
  return has_changed && has_long_jump;
}

// Sets the blocks' offsets, and returns the function's size.
std::uint32_t place_blocks(const machine::Function& function, BlockCodes& blocks) {
  // Shortening one jump may bring another into range. A bound keeps the time linear.
  constexpr int rounds = 3;
  for (int round = 0; round < rounds; ++round) {
    set_offsets(function, blocks, Padding::Most);
    if (!shorten_jumps(function, blocks)) break;
  }
  return set_offsets(function, blocks, Padding::Exact);
}

// The three steps, for one function.
class FunctionEncoder {
 public:
  FunctionEncoder(const ir::Module& module, const machine::Function& function,
                  emit::ImageBuilder& image, Encoder& encoder, emit::Account* account)
      : module_(module),
        function_(function),
        global_(module.functions[function.origin].global),
        image_(image),
        encoder_(encoder),
        account_(account),
        blocks_(function.blocks.size()) {
    expansion_.reserve(16);
    holes_.reserve(function.calls.size() + function.symbols.size());
    calls_.reserve(function.calls.size());
    frame_changes_.reserve(16);
  }

  // Appends the function to the image, with its literals and jump tables, and defines its symbol.
  emit::FunctionCode run() {
    place_literals_and_tables();
    encoder_.clear();
    const std::vector<BlockId>& layout = function_.layout;
    for (std::size_t i = 0; i < layout.size(); ++i) {
      encode_block(layout[i], i + 1 < layout.size() ? layout[i + 1] : BlockId{});
    }
    const std::uint32_t size = place_blocks(function_, blocks_);

    const ir::Global& global = module_.globals[global_];
    const emit::SectionId section =
        image_.section_for(global, sections::code, emit::SectionKind::Code);
    const std::uint32_t offset = image_.align(section, std::max(code_alignment, global.alignment));
    image_.define(emit::symbol_of(global_), section, offset, size);
    // Not the function's symbol: a linker may give that to another definition.
    const emit::SymbolAddress start = image_.address(section, offset);
    copy_into(section);
    fill_jump_tables(start);
    if (account_) complete_account(section, offset, size);
    return describe(start, size);
  }

 private:
  struct Mark {
    BlockId block;
    std::uint32_t distance = 0;
  };
  struct MarkedHole {
    Mark mark;
    FixupKind kind;
    emit::SymbolAddress target;
  };
  struct MarkedCall {
    const machine::Instruction* instruction = nullptr;
    Mark start;
    Mark end;
  };
  struct MarkedChange {
    Mark mark;
    FrameState state;
  };

  Mark here(BlockId block) const { return {block, encoder_.offset() - blocks_[block].body.first}; }
  std::uint32_t offset_of(Mark mark) const { return blocks_[mark.block].offset + mark.distance; }

  // A literal is a word, and so is an entry of a jump table.
  void place_literals_and_tables() {
    if (!function_.literals.empty()) {
      literals_ =
          image_.address(sections::read_only, image_.align(sections::read_only, word_bytes));
    }
    for (const std::uint64_t bits : function_.literals) {
      image_.writer(sections::read_only).u64(bits);
    }
    for (const std::vector<std::uint32_t>& table : function_.jump_tables) {
      const std::uint32_t offset = image_.align(sections::relocated, word_bytes);
      jump_tables_.push_back(image_.address(sections::relocated, offset));
      image_[sections::relocated].bytes.resize(offset + word_bytes * table.size());
    }
  }

  // Encoding the bodies.

  void encode_block(BlockId block, BlockId next_block) {
    const machine::Surroundings surroundings{module_, function_, block, next_block};
    blocks_[block].body.first = encoder_.offset();
    set_frame_state({block, 0},
                    function_.blocks[block].has_frame ? state_with_frame_ : state_on_entry);

    std::uint32_t index = 0;
    for (const machine::Instruction& instruction : function_.instructions(block)) {
      const bool is_call = instruction.opcode == Opcode::Call;
      const bool changes_frame = instruction.opcode == Opcode::Prologue ||
                                 info(instruction.opcode).has(machine::OpcodeInfo::leaves_function);
      const Mark start = (account_ || is_call) ? here(block) : Mark{};
      const bool is_plain_record = is_call && function_.calls[instruction.call].has_plain_record();
      expansion_.clear();
      expand(surroundings, instruction, expansion_);
      for (const Assembly& assembly : expansion_) {
        encode(block, assembly);
        // The return address follows the `call` itself, or the nops that stand in for it.
        if (is_call && !is_plain_record &&
            (assembly.mnemonic == "call" || assembly.kind == Assembly::Kind::Nops)) {
          calls_.push_back({&instruction, start, here(block)});
        }
        if (changes_frame) set_frame_state(here(block), state_after(frame_state_, assembly));
      }
      if (is_plain_record) calls_.push_back({&instruction, start, here(block)});
      if (account_) {
        const std::uint32_t length = here(block).distance - start.distance;
        const bool is_move = info(instruction.opcode).has(machine::OpcodeInfo::added_by_allocation);
        account_->instructions.push_back(
            {block, index++, start.distance, length, is_move ? ir::ValueId{} : instruction.origin});
      }
    }
    blocks_[block].body.count = here(block).distance;
  }

  void encode(BlockId block, const Assembly& assembly) {
    const Argument& first = assembly.arguments[0];
    if (first.kind == Argument::Kind::Block) {
      const bool is_conditional = assembly.kind == Assembly::Kind::Conditional;
      blocks_[block].jumps[is_conditional ? 0 : 1] = {BlockId{first.id}, is_conditional,
                                                      assembly.condition};
      if (account_) {
        jump_pieces_.emplace_back(account_->pieces.size(), is_conditional);
        add_piece(block, encoder_.offset(), no_index);
      }
      return;
    }
    const std::uint32_t start = account_ ? encoder_.offset() : 0;
    const std::uint32_t hole = encoder_.encode(assembly);
    if (account_) add_piece(block, start, hole);
    if (hole != no_index) {
      add_hole({block, hole - blocks_[block].body.first}, assembly, encoder_.offset() - hole);
    }
  }

  void add_piece(BlockId block, std::uint32_t start, std::uint32_t hole) {
    account_->pieces.push_back({static_cast<std::uint32_t>(account_->instructions.size()),
                                start - blocks_[block].body.first, encoder_.offset() - start,
                                hole == no_index ? 0 : hole - start});
  }

  void add_hole(Mark mark, const Assembly& assembly, std::uint32_t bytes_to_end) {
    const bool is_second = assembly.arguments[1].anchor != Anchor::None;
    const Argument& argument = assembly.arguments[is_second ? 1 : 0];
    MarkedHole hole{mark, FixupKind::Relative32};
    if (argument.anchor == Anchor::Literal) {
      hole.target = {literals_.symbol, literals_.addend + word_bytes * argument.id};
    } else if (argument.anchor == Anchor::JumpTable) {
      hole.target = jump_tables_[argument.id];
    } else {
      const Position user = module_.globals[global_].position;
      hole.target = {image_.symbol_for(function_.symbols[machine::SymbolId{argument.id}], user)};
      if (argument.anchor == Anchor::GotEntry) hole.kind = FixupKind::Got;
      if (argument.anchor == Anchor::ThreadOffset) hole.kind = FixupKind::ThreadOffset;
      if (argument.kind == Argument::Kind::Symbol) hole.kind = FixupKind::Call;
    }
    hole.target.addend += argument.value;
    if (argument.anchor == Anchor::FarAddress) hole.target = image_.pointer_to(hole.target);
    // The processor counts from the end of the instruction, and a fix-up from its hole.
    hole.target.addend -= bytes_to_end;
    holes_.push_back(hole);
  }

  void set_frame_state(Mark from, FrameState state) {
    if (state == frame_state_) return;
    frame_state_ = state;
    frame_changes_.push_back({from, state});
  }

  // Copying into place.

  void copy_into(emit::SectionId section) {
    emit::ByteWriter out = image_.writer(section);
    const std::uint32_t start = out.offset();
    const std::span<const std::uint8_t> bodies = encoder_.bytes();
    for (const BlockId block : function_.layout) {
      const BlockCode& code = blocks_[block];
      append_nops(image_[section].bytes, start + code.offset - out.offset());
      out.append(bodies.subspan(code.body.first, code.body.count));
      for (const Jump& jump : code.jumps) {
        if (!jump.target) continue;
        write_jump(out, jump, std::int64_t{start} + blocks_[jump.target].offset - out.offset());
      }
    }
    for (const auto& [mark, kind, target] : holes_) {
      image_[section].fixups.push_back(
          {start + offset_of(mark), kind, target.symbol, target.addend});
    }
  }

  void fill_jump_tables(emit::SymbolAddress start) {
    if (jump_tables_.empty()) return;
    for (const BlockId block : function_.layout) {
      const machine::Instruction& last = function_.instructions(block).back();
      if (last.opcode != Opcode::JumpTable) continue;
      auto entry = static_cast<std::uint32_t>(jump_tables_[last.immediate].addend);
      for (const std::uint32_t index : function_.jump_tables[last.immediate]) {
        const std::uint32_t target = blocks_[function_.successors(block)[index].target].offset;
        image_[sections::relocated].fixups.push_back(
            {entry, FixupKind::Absolute64, start.symbol, start.addend + target});
        entry += word_bytes;
      }
    }
  }

  // So far the instructions' offsets are within their blocks, and the terminators lack their jumps.
  void complete_account(emit::SectionId section, std::uint32_t offset, std::uint32_t size) const {
    account_->section = section;
    account_->offset = offset;
    account_->size = size;
    for (emit::EncodedInstruction& encoded : account_->instructions) {
      const BlockCode& code = blocks_[encoded.block];
      if (is_terminator(function_.instructions(encoded.block)[encoded.place])) {
        encoded.length = code.length() - encoded.offset;
      }
      encoded.offset += code.offset;
    }
    const auto block_of = [&](const emit::EncodedPiece& piece) -> const BlockCode& {
      return blocks_[account_->instructions[piece.instruction].block];
    };
    for (emit::EncodedPiece& piece : account_->pieces) piece.offset += block_of(piece).offset;
    for (const auto& [index, is_conditional] : jump_pieces_) {
      emit::EncodedPiece& piece = account_->pieces[index];
      const auto& [first, second] = block_of(piece).jumps;
      piece.length = (is_conditional ? first : second).length();
      if (!is_conditional) piece.offset += first.length();
    }
  }

  static emit::SlotAddress slot_address(const machine::Frame& frame, machine::SlotId slot) {
    const machine::FrameAddress address = address_of(frame, slot);
    return {dwarf_number(address.base), address.offset};
  }

  // What the tables need, with offsets in place of marks.
  emit::FunctionCode describe(emit::SymbolAddress start, std::uint32_t size) const {
    const machine::Frame& frame = function_.frame;
    emit::FunctionCode code{
        .function = &function_,
        .start = start,
        .size = size,
        .stack_size = has_fixed_size(frame) ? frame_size(frame) : stack_map::unknown_stack_size,
        .address_of = slot_address,
        .dwarf_number = machine::dwarf_number,
        .callee_saved = machine::callee_saved};
    code.calls.reserve(calls_.size());
    for (const auto& [instruction, from, to] : calls_) {
      const BlockId pad = function_.calls[instruction->call].landing_pad;
      code.calls.push_back(
          {instruction, offset_of(from), offset_of(to), pad ? blocks_[pad].offset : 0});
    }
    std::uint32_t depth = word_bytes + frame.tail_room;
    code.saved.reserve(frame.saved.size());
    for (const Register reg : frame.saved) {
      depth += word_bytes;
      code.saved.push_back({dwarf_number(reg), depth});
    }
    code.frame_changes.reserve(frame_changes_.size());
    for (const auto& [mark, state] : frame_changes_) {
      code.frame_changes.push_back({offset_of(mark), state});
    }
    return code;
  }

  const ir::Module& module_;
  const machine::Function& function_;
  ir::GlobalId global_;
  emit::ImageBuilder& image_;
  Encoder& encoder_;
  emit::Account* account_;

  emit::SymbolAddress literals_;
  std::vector<emit::SymbolAddress> jump_tables_;
  std::vector<Assembly> expansion_;  // Of the instruction being encoded.
  BlockCodes blocks_;
  std::vector<MarkedHole> holes_;
  std::vector<MarkedCall> calls_;
  std::vector<std::pair<std::size_t, bool>> jump_pieces_;  // And whether each is conditional.
  const FrameState state_with_frame_ = state_after_prologue(function_.frame);
  FrameState frame_state_ = state_on_entry;
  std::vector<MarkedChange> frame_changes_;
};

}  // namespace

struct Emitter::State {
  State(const ir::Module& module, bool validate, const emit::Steps& steps)
      : module(module), steps(steps), encoder(validate) {}

  const ir::Module& module;
  emit::Steps steps;
  Encoder encoder;
  emit::ImageBuilder image{module, machine_bytes()};
  emit::StackMapBuilder stack_map{module};
  emit::UnwindTable unwind_table{
      module, image, {state_on_entry, {dwarf::return_address, word_bytes}}};
};

Emitter::Emitter(const ir::Module& module, bool validate, const emit::Steps& steps)
    : state_(std::make_unique<State>(module, validate, steps)) {}

Emitter::~Emitter() = default;

void Emitter::add(const machine::Function& function, emit::Account* account) {
  const ir::Module& module = state_->module;
  if (account) *account = {};
  if (!module.globals[module.functions[function.origin].global].is_defined()) return;
  const emit::FunctionCode code =
      FunctionEncoder(module, function, state_->image, state_->encoder, account).run();
  state_->stack_map.add(code, account);
  state_->unwind_table.add(code);
}

emit::Image Emitter::finish() {
  state_->stack_map.finish(state_->image, state_->steps.encode_stack_map);
  add_globals(state_->module, state_->image);
  add_global_roots(state_->module, state_->image);
  return state_->image.take();
}

}  // namespace rootwalk::x64
