#include "verify/safepoint.h"

#include <algorithm>
#include <map>

#include "runtime/format/statepoint.h"

namespace rootwalk::verify {
namespace {

using machine::Recorded;
using machine::Register;
using stack_map::Location;
using stack_map::LocationKind;

Register from_dwarf(std::uint16_t number) {
  for (const Register reg : machine::RegisterSet(UINT32_MAX)) {
    if (dwarf_number(reg) == number) return reg;
  }
  return Register::None;
}

Place place_of(const Location& location) {
  const Register reg = from_dwarf(location.dwarf_register);
  return location.kind == LocationKind::Register ? in_register(reg)
                                                 : Place{true, reg, location.offset};
}

Place derived_place(const Pair& pair) { return pair.derived.place; }

class RecordReader {
 public:
  RecordReader(const Code& code, const stack_map::Table& table, Point point)
      : code_(code),
        function_(code.function),
        table_(table),
        point_(point),
        instruction_(function_.instructions(point.block)[point.place]),
        call_(function_.calls[instruction_.call]) {
    for (const machine::Operand& operand : function_.operands(instruction_)) {
      const machine::Virtual& value = function_.virtuals[operand.value];
      if (operand.reg == Register::None && value.slot) {
        at_home_.emplace(in_slot(function_.frame, value.slot) + value.slot_offset, operand.value);
      }
    }
  }

  void read(const stack_map::Record& record, Safepoint& safepoint) const {
    const std::span<const Location> all = locations_of(table_, record);
    require(all.size() == 3 + call_.deopt.count + call_.pairs.count + call_.cells.count,
            "has a record with the wrong number of locations");
    require(record.id == call_.id &&
                constant_of(table_, all[0]) == static_cast<std::int64_t>(call_.convention) &&
                constant_of(table_, all[1]) == call_.flags &&
                constant_of(table_, all[2]) == call_.deopt.count,
            "has a record with the wrong id, convention, flags or deopt count");
    safepoint.is_live_in = (call_.flags & stack_map::deopt_live_in_flag) != 0;
    const stack_map::Statepoint decoded{
        .deopt = all.subspan(3, call_.deopt.count),
        .pairs = all.subspan(3 + call_.deopt.count, call_.pairs.count),
        .cells = all.last(call_.cells.count)};

    const std::span<const Recorded> deopt = function_.recorded[call_.deopt];
    for (std::size_t i = 0; i < deopt.size(); ++i) {
      for (std::uint32_t offset = 0; offset < deopt[i].size; offset += 8) {
        safepoint.deopt.push_back(claim(decoded.deopt[i], deopt[i], offset));
      }
    }
    const std::span<const Recorded> pairs = function_.recorded[call_.pairs];
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
      for (std::uint32_t offset = 0; offset < pairs[i + 1].size; offset += 8) {
        Pair pair{claim(decoded.pairs[i], pairs[i], offset),
                  claim(decoded.pairs[i + 1], pairs[i + 1], offset)};
        pair.base.is_reference = pair.derived.is_reference = true;
        safepoint.pairs.push_back(pair);
      }
    }
    std::ranges::sort(safepoint.pairs, {}, derived_place);
    const std::span<const Recorded> cells = function_.recorded[call_.cells];
    for (std::size_t i = 0; i < cells.size(); ++i) claim(decoded.cells[i], cells[i], 0);
  }

 private:
  void require(bool holds, const char* rule) const { code_.require(holds, point_, rule); }

  Claim claim(const Location& location, const Recorded& recorded, std::uint32_t offset) const {
    Claim claim{.name = {.origin = recorded.origin}};
    claim.is_constant =
        recorded.kind == Recorded::Kind::Constant || recorded.kind == Recorded::Kind::SlotAddress;
    if (recorded.kind == Recorded::Kind::Constant) {
      require(constant_of(table_, location) == recorded.value, "records a wrong constant");
    } else if (recorded.kind == Recorded::Kind::SlotAddress) {
      require(location.kind == LocationKind::Direct &&
                  place_of(location) == in_slot(function_.frame, recorded.slot) + recorded.value,
              "records a wrong address in the frame");
    } else {
      require(location.size == recorded.size && (location.kind == LocationKind::Indirect ||
                                                 location.kind == LocationKind::Register),
              "records a value with the wrong size or kind of location");
      claim.place = place_of(location) + offset;
      claim.name.value = virtual_of(recorded, claim.place, offset);
      claim.is_reference = claim.name.value ? function_.virtuals[claim.name.value].is_reference
                                            : is_reference(recorded.origin);
    }
    return claim;
  }

  // A vector's lanes are operands of their own, each with its home in the vector's slot.
  machine::VirtualId virtual_of(const Recorded& recorded, Place place, std::uint32_t offset) const {
    if (recorded.kind == Recorded::Kind::Operand && offset == 0) {
      return function_.operands(instruction_)[recorded.value].value;
    }
    // Only a fault gives two operands one home. Then each claim goes with its own.
    const auto [first, end] = at_home_.equal_range(place);
    const auto own = std::find_if(first, end, [&](const auto& entry) {
      return code_.are_one_family(function_.virtuals[entry.second].origin, recorded.origin);
    });
    return first == end ? machine::VirtualId{} : (own != end ? own : first)->second;
  }

  bool is_reference(ir::ValueId value) const {
    return value.is_local() && code_.module.types[code_.source[value].type].is_relocatable();
  }

  const Code& code_;
  const machine::Function& function_;
  const stack_map::Table& table_;
  Point point_;
  const machine::Instruction& instruction_;
  const machine::Call& call_;
  std::multimap<Place, machine::VirtualId> at_home_;
};

}  // namespace

bool Safepoint::updates(Place place) const {
  return std::ranges::binary_search(pairs, place, {}, derived_place);
}

Safepoints read_safepoints(const Code& code, const stack_map::Table& table,
                           std::span<const stack_map::Record> records, std::uint64_t stack_size) {
  const machine::Function& function = code.function;
  const machine::Frame& frame = function.frame;
  Safepoints safepoints(function.calls.size());
  std::size_t next = 0;
  for (const machine::BlockId block : function.layout) {
    Point point{block, 0};
    for (const machine::Instruction& instruction : function.instructions(block)) {
      if (instruction.opcode == machine::Opcode::Call &&
          function.calls[instruction.call].has_record) {
        code.require(next < records.size(), point, "has no record in the stack map");
        code.require(next == 0 || records[next - 1].return_offset < records[next].return_offset,
                     point, "has a record whose return address is out of order");
        code.require(stack_size ==
                         (frame.has_frame_pointer() ? stack_map::unknown_stack_size : frame.size()),
                     point, "has a record under the wrong stack size");
        Safepoint& safepoint = safepoints[instruction.call];
        safepoint.may_collect =
            instruction.origin.is_local() && code.source.is_statepoint(instruction.origin);
        RecordReader(code, table, point).read(records[next++], safepoint);
      }
      ++point.place;
    }
  }
  code.require(next == records.size(), {machine::entry_block, 0},
               "begins a function that has more records than safepoints");
  return safepoints;
}

}  // namespace rootwalk::verify
