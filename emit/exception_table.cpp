#include "emit/exception_table.h"

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "runtime/format/call_frame.h"

namespace rootwalk::emit {
namespace {

constexpr std::uint32_t no_landing_pad = 0;
constexpr std::uint32_t no_action = 0;
constexpr std::uint32_t type_bytes = 4;

class ExceptionTable {
 public:
  ExceptionTable(const ir::Module& module, const FunctionCode& code)
      : module_(module), code_(code), ir_function_(module.functions[code.function().origin]) {}

  // An exception that passes through code with no entry ends the program, so the stretches between
  // invokes get entries with no landing pad.
  void add_call_sites() {
    const machine::Function& function = code_.function();
    for (const EncodedCall& site : code_.calls()) {
      const machine::BlockId pad = function.calls[site.instruction->call].landing_pad;
      if (!pad) continue;
      cover_until(code_.offset_of(site.start), no_landing_pad, no_action);
      cover_until(code_.offset_of(site.end), code_.offset_of({pad, 0}),
                  first_action(function.blocks[pad].origin));
    }
    cover_until(code_.size(), no_landing_pad, no_action);
  }

  Target write(ImageBuilder& image) const {
    constexpr SectionId section = sections::exception_tables;
    std::vector<std::uint8_t> sites_header{dwarf::encoding::unsigned_leb};
    ByteWriter(sites_header).unsigned_leb(sites_.size());

    const Target start = image.place(section, image.align(section, type_bytes));
    ByteWriter out = image.writer(section);
    out.u8(dwarf::encoding::omitted);  // Landing pads count from the start of the function.
    out.u8(dwarf::encoding::indirect_relative_32);
    // The distance to the end of the types.
    out.unsigned_leb(sites_header.size() + sites_.size() + actions_.size() +
                     type_bytes * types_.size());
    out.append(sites_header);
    out.append(sites_);
    out.append(actions_);
    for (std::size_t number = types_.size(); number > 0; --number) {
      if (const Target type = types_[number - 1]; type.symbol) {
        image.append_hole(section, FixupKind::Relative32, image.pointer_to(type));
      } else {
        out.u32(0);  // Null catches everything.
      }
    }
    out.append(filters_);
    return start;
  }

 private:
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
    const Target target{symbol_of(constant.global), static_cast<std::int64_t>(constant.low)};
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
  const FunctionCode& code_;
  const ir::Function& ir_function_;
  std::uint32_t covered_ = 0;
  std::vector<std::uint8_t> sites_;
  std::vector<std::uint8_t> actions_;
  std::vector<Target> types_;
  std::vector<std::uint8_t> filters_;
  std::map<Target, std::int64_t> type_numbers_;
  std::map<ir::BlockId, std::uint32_t> first_actions_;
};

}  // namespace

Target add_exception_table(const ir::Module& module, const FunctionCode& code,
                           ImageBuilder& image) {
  ExceptionTable table(module, code);
  table.add_call_sites();
  return table.write(image);
}

}  // namespace rootwalk::emit
