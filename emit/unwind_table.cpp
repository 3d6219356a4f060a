// `.eh_frame`: how to get from any instruction of a function to its caller's frame. And
// `.gcc_except_table`: where in a function an exception should land.
//
// The collector's stack walk, exceptions and debuggers all rely on the first. A function's entry
// (an FDE) is a little program, in the language of runtime/format/dwarf.h, with a step for
// each change of its frame. On x86-64, say:
//
//     push rbx        advance 1; the frame's end is now at rsp + 16; rbx is saved 2 words below it
//     sub rsp, 32     advance 4; the frame's end is now at rsp + 48
//
// What entries have in common, such as the personality function, is in a shared entry (a CIE).
#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "emit/code_tables.h"
#include "runtime/format/dwarf.h"

namespace rootwalk::emit {
namespace {

constexpr std::uint32_t relative_pointer_bytes = 4;  // In both tables. They are relative.

// A function's exception table (its LSDA), which tells the personality function where each call
// unwinds to, and for which exceptions.
//
//     header
//     call sites   a range of code, its landing pad and its first action
//     actions      chains of clauses: a type to catch (> 0), a filter (< 0) or a cleanup (0)
//     types        numbered backwards from their end
//     filters      lists of type numbers, each ended by 0
class ExceptionTable {
 public:
  // An exception that passes through code with no entry ends the program, so the stretches between
  // invokes get entries with no landing pad.
  ExceptionTable(const ir::Module& module, const FunctionCode& code)
      : module_(module), ir_function_(module.functions[code.function->origin]) {
    const machine::Function& function = *code.function;
    for (const ir::ValueId type : function.numbered_types) type_number(type);
    for (const CallSite& site : code.calls) {
      const machine::BlockId pad = function.calls[site.instruction->call].landing_pad;
      if (!pad) continue;
      cover_until(site.start, no_landing_pad, no_action);
      cover_until(site.return_address, site.landing_pad, first_action(function.blocks[pad].origin));
    }
    cover_until(code.size, no_landing_pad, no_action);
  }

  // Returns the table's address.
  SymbolAddress write(ImageBuilder& image) const {
    constexpr SectionId section = sections::exception_tables;
    std::vector<std::uint8_t> sites_header{dwarf::encoding::unsigned_leb};
    ByteWriter(sites_header).unsigned_leb(sites_.size());

    const SymbolAddress start =
        image.address(section, image.align(section, relative_pointer_bytes));
    ByteWriter out = image.writer(section);
    out.u8(dwarf::encoding::omitted);  // Landing pads count from the start of the function.
    out.u8(dwarf::encoding::indirect_relative_32);
    // The distance to the end of the types.
    out.unsigned_leb(sites_header.size() + sites_.size() + actions_.size() +
                     relative_pointer_bytes * types_.size());
    out.append(sites_header);
    out.append(sites_);
    out.append(actions_);
    for (std::size_t number = types_.size(); number > 0; --number) {
      if (const SymbolAddress type = types_[number - 1]; type.symbol) {
        image.append_hole(section, FixupKind::Relative32, image.pointer_to(type));
      } else {
        out.u32(0);  // Null catches everything.
      }
    }
    out.append(filters_);
    return start;
  }

 private:
  static constexpr std::uint32_t no_landing_pad = 0;
  static constexpr std::uint32_t no_action = 0;

  void cover_until(std::uint32_t end, std::uint32_t landing_pad, std::uint32_t action) {
    if (end == covered_) return;
    ByteWriter out(sites_);
    for (const std::uint32_t field : {covered_, end - covered_, landing_pad, action}) {
      out.unsigned_leb(field);
    }
    covered_ = end;
  }

  std::int64_t type_number(ir::ValueId type) {
    const ir::Constant& constant = module_.constants[type];
    const SymbolAddress target{symbol_of(constant.global), static_cast<std::int64_t>(constant.low)};
    const auto [entry, is_new] = type_numbers_.try_emplace(target, types_.size() + 1);
    if (is_new) types_.push_back(target);
    return entry->second;
  }

  // A clause that is an array is a filter, whose number is negative and gives its offset.
  std::int64_t clause_number(ir::ValueId clause) {
    const ir::Constant& constant = module_.constants[clause];
    if (module_.types[constant.type].kind != ir::TypeKind::Array) return type_number(clause);
    ByteWriter out(filters_);
    const std::int64_t number = -1 - std::int64_t{out.offset()};
    if (constant.kind == ir::ConstantKind::Aggregate) {
      for (const ir::ValueId type : module_.constants.elements(constant)) {
        out.unsigned_leb(type_number(type));
      }
    } else if (module_.types[constant.type].count != 0) {
      out.unsigned_leb(type_number(clause));  // All its types are null.
    }
    out.u8(0);
    return number;
  }

  // One more than the offset of a pad's chain of actions; no_action if the pad only cleans up.
  std::uint32_t first_action(ir::BlockId block) {
    const auto [entry, is_new] = first_actions_.try_emplace(block, no_action);
    if (!is_new) return entry->second;
    const ir::ValueId pad =
        *std::ranges::find(ir_function_.blocks[block].instructions, ir::Opcode::LandingPad,
                           [&](ir::ValueId id) { return ir_function_[id].opcode; });
    const std::span<const ir::ValueId> clauses = ir_function_.operands(pad);
    if (clauses.empty()) return no_action;
    ByteWriter out(actions_);
    entry->second = out.offset() + 1;
    const std::size_t count = clauses.size() + (ir_function_[pad].is_cleanup ? 1 : 0);
    for (std::size_t i = 0; i < count; ++i) {
      out.signed_leb(i < clauses.size() ? clause_number(clauses[i]) : 0);
      out.signed_leb(i + 1 < count ? 1 : 0);  // The distance to the next action.
    }
    return entry->second;
  }

  const ir::Module& module_;
  const ir::Function& ir_function_;
  std::uint32_t covered_ = 0;
  std::vector<std::uint8_t> sites_;
  std::vector<std::uint8_t> actions_;
  std::vector<SymbolAddress> types_;
  std::vector<std::uint8_t> filters_;
  std::map<SymbolAddress, std::int64_t> type_numbers_;
  std::map<ir::BlockId, std::uint32_t> first_actions_;
};

// The unwind table.

constexpr SectionId table = sections::unwind_table;
constexpr std::int32_t word_bytes = 8;  // The unit in which saved registers are placed.

// An entry starts with its length, which is known when it ends.
std::uint32_t begin_entry(ImageBuilder& image) {
  const std::uint32_t start = image.align(table, 8);
  image.writer(table).u32(0);
  return start;
}

void end_entry(ByteWriter& out, std::uint32_t start) {
  out.align(8);  // Zero is the instruction that does nothing.
  out.overwrite_u32(start, out.offset() - start - sizeof(std::uint32_t));
}

void advance(ByteWriter& out, std::uint32_t bytes) {
  if (bytes == 0) return;
  if (bytes <= dwarf::opcode::operand_mask) {
    out.u8(dwarf::opcode::advance | bytes);
  } else if (bytes <= UINT8_MAX) {
    out.u8(dwarf::opcode::advance_1);
    out.u8(bytes);
  } else if (bytes <= UINT16_MAX) {
    out.u8(dwarf::opcode::advance_2);
    out.u16(bytes);
  } else {
    out.u8(dwarf::opcode::advance_4);
    out.u32(bytes);
  }
}

void define_end(ByteWriter& out, FrameState state) {
  out.u8(dwarf::opcode::define_end);
  out.unsigned_leb(state.base);
  out.unsigned_leb(state.depth);
}

void save(ByteWriter& out, SavedRegister saved) {
  out.u8(dwarf::opcode::save | saved.reg);
  out.unsigned_leb(saved.depth / word_bytes);
}

void describe_change(ByteWriter& out, std::span<const SavedRegister> saved, FrameState from,
                     FrameState to) {
  if (from.base != to.base) {
    define_end(out, to);
  } else if (from.depth != to.depth) {
    out.u8(dwarf::opcode::define_end_offset);
    out.unsigned_leb(to.depth);
  }
  for (std::uint32_t i = from.saved; i < to.saved; ++i) save(out, saved[i]);
  for (std::uint32_t i = to.saved; i < from.saved; ++i)
    out.u8(dwarf::opcode::restore | saved[i].reg);
}

// Absent if the function has no landing pad, as it then has nothing to ask a personality.
SymbolAddress personality_of(const ir::Module& module, const machine::Function& function) {
  const auto has_pad = [](const machine::Call& call) { return bool{call.landing_pad}; };
  const ir::ValueId personality = module.functions[function.origin].personality;
  if (!personality || std::ranges::none_of(function.calls, has_pad)) return {};
  return {symbol_of(module.constants[personality].global)};
}

}  // namespace

std::uint32_t UnwindTable::common_entry(SymbolAddress personality) {
  const auto [entry, is_new] = common_entries_.try_emplace(personality);
  if (!is_new) return entry->second;
  entry->second = begin_entry(image_);
  ByteWriter out = image_.writer(table);
  out.u32(0);  // Marks a CIE.
  out.u8(1);   // Version.
  // Which extra data follow: their size, the personality, and how FDEs encode the addresses of the
  // exception table and the code.
  for (const char letter : std::string_view(personality.symbol ? "zPLR" : "zR")) out.u8(letter);
  out.u8(0);
  out.unsigned_leb(1);          // The unit of code addresses,
  out.signed_leb(-word_bytes);  // and of offsets from the frame's end.
  out.u8(entry_.return_address.reg);
  out.unsigned_leb(personality.symbol ? 3 + relative_pointer_bytes
                                      : 1);  // One byte for each encoding.
  if (personality.symbol) {
    out.u8(dwarf::encoding::indirect_relative_32);
    image_.append_hole(table, FixupKind::Relative32, image_.pointer_to(personality));
    out.u8(dwarf::encoding::relative_32);
  }
  out.u8(dwarf::encoding::relative_32);
  define_end(out, entry_.state);
  save(out, entry_.return_address);
  end_entry(out, entry->second);
  return entry->second;
}

void UnwindTable::add(const FunctionCode& code) {
  const SymbolAddress personality = personality_of(module_, *code.function);
  const std::uint32_t common = common_entry(personality);
  const std::uint32_t start = begin_entry(image_);
  ByteWriter out = image_.writer(table);
  out.u32(out.offset() - common);  // The distance back to the CIE.
  image_.append_hole(table, FixupKind::Relative32, code.start);
  out.u32(code.size);
  out.unsigned_leb(personality.symbol ? relative_pointer_bytes : 0);  // The size of the extra data.
  if (personality.symbol) {
    image_.append_hole(table, FixupKind::Relative32, ExceptionTable(module_, code).write(image_));
  }

  std::uint32_t offset = 0;
  FrameState state = entry_.state;
  for (const FrameChange& change : code.frame_changes) {
    advance(out, change.offset - offset);
    describe_change(out, code.saved, state, change.state);
    offset = change.offset;
    state = change.state;
  }
  end_entry(out, start);
}

}  // namespace rootwalk::emit
