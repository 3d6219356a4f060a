#include "verify/records.h"

#include <algorithm>
#include <map>

#include "runtime/format/statepoint.h"

namespace rootwalk::verify {
namespace {

using machine::Recorded;
using machine::Register;
using stack_map::Location;
using stack_map::LocationKind;

constexpr std::uint32_t claim_bytes = 8;

Register from_dwarf(std::uint16_t number) {
  for (const Register reg : machine::all_registers) {
    if (dwarf_number(reg) == number) return reg;
  }
  return machine::no_register;
}

Storage place_of(const Location& location) {
  const Register reg = from_dwarf(location.dwarf_register);
  return location.kind == LocationKind::Register ? in_register(reg)
                                                 : in_memory(reg, location.offset);
}

Storage derived_place(const Pair& pair) { return pair.derived.place; }

class RecordReader {
 public:
  RecordReader(const Code& code, const stack_map::Table& table, Point point)
      : code_(code),
        function_(code.function),
        table_(table),
        point_(point),
        instruction_(code.at(point)),
        call_(function_.calls[instruction_.call]) {
    for (const machine::Operand& operand : function_.operands(instruction_)) {
      const machine::Virtual& value = function_.virtuals[operand.value];
      if (operand.reg == machine::no_register && value.slot) {
        at_home_.emplace(slot_of(function_.frame, value), operand.value);
      }
    }
  }

  Safepoint read(const stack_map::Record& record) const {
    const std::span<const Location> all = locations_of(table_, record);
    check_shape(record, all);
    const std::span<const Location> values = all.subspan(leading_count());
    const ir::ValueId origin = instruction_.origin;
    Safepoint safepoint{.may_collect = origin.is_local() && code_.ir_function.is_statepoint(origin),
                        .is_live_in = (call_.flags & stack_map::deopt_live_in_flag) != 0,
                        .deopt = read_deopt(values.first(call_.deopt.count)),
                        .pairs = read_pairs(values.subspan(call_.deopt.count, call_.pairs.count))};

    // A cell's location is an address in the frame, which leaves nothing to prove later.
    const std::span<const Recorded> cells = function_.recorded[call_.cells];
    for (std::size_t i = 0; i < cells.size(); ++i) claim(values.last(cells.size())[i], cells[i], 0);
    return safepoint;
  }

 private:
  void require(bool holds, const char* rule) const { code_.require(holds, point_, rule); }

  std::size_t leading_count() const {
    return call_.has_plain_record() ? 0 : stack_map::leading_constants;
  }

  void check_shape(const stack_map::Record& record, std::span<const Location> all) const {
    const std::size_t values = call_.deopt.count + call_.pairs.count + call_.cells.count;
    require(all.size() == leading_count() + values,
            "has a record with the wrong number of locations");
    if (call_.has_plain_record())
      return require(record.id == call_.id, "has the wrong record's id");
    require(record.id == call_.id &&
                constant_of(table_, all[0]) == static_cast<std::int64_t>(call_.convention) &&
                constant_of(table_, all[1]) == call_.flags &&
                constant_of(table_, all[2]) == call_.deopt.count,
            "has a record with the wrong id, convention, flags or deopt count");
  }

  std::vector<Claim> read_deopt(std::span<const Location> locations) const {
    const std::span<const Recorded> recorded = function_.recorded[call_.deopt];
    std::vector<Claim> claims;
    for (std::size_t i = 0; i < recorded.size(); ++i) {
      for (std::uint32_t offset = 0; offset < recorded[i].size; offset += claim_bytes) {
        claims.push_back(claim(locations[i], recorded[i], offset));
      }
    }
    return claims;
  }

  std::vector<Pair> read_pairs(std::span<const Location> locations) const {
    const std::span<const Recorded> recorded = function_.recorded[call_.pairs];
    std::vector<Pair> pairs;
    for (std::size_t base = 0; base < recorded.size(); base += 2) {
      const std::size_t derived = base + 1;
      for (std::uint32_t offset = 0; offset < recorded[derived].size; offset += claim_bytes) {
        Pair pair{claim(locations[base], recorded[base], offset),
                  claim(locations[derived], recorded[derived], offset)};
        pair.base.is_reference = true;
        pair.derived.is_reference = true;
        pairs.push_back(pair);
      }
    }
    std::ranges::sort(pairs, {}, derived_place);
    return pairs;
  }

  // Checks what can be checked of a location alone, and returns the claim for its part at `offset`.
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

  // The virtual register that is meant to be in this place, if any. Each lane of a vector is an
  // operand of its own, which is kept in its part of the vector's slot.
  machine::VirtualId virtual_of(const Recorded& recorded, Storage place,
                                std::uint32_t offset) const {
    if (recorded.kind == Recorded::Kind::Operand && offset == 0) {
      return function_.operands(instruction_)[recorded.value].value;
    }
    // Two operands share a slot only if the compiler is wrong. For the clearest message, choose the
    // one that this location is meant for.
    const auto [first, end] = at_home_.equal_range(place);
    if (first == end) return {};
    const auto own = std::find_if(first, end, [&](const auto& entry) {
      return code_.aliases.connect(function_.virtuals[entry.second].origin, recorded.origin);
    });
    if (own != end) return own->second;
    // If its own slot merely has the offset of another's, then no operand is meant for it.
    const bool is_in_own_slot =
        recorded.slot && place == in_slot(function_.frame, recorded.slot) + offset;
    const bool is_anothers =
        is_in_own_slot && function_.virtuals[first->second].slot != recorded.slot;
    return is_anothers ? machine::VirtualId{} : first->second;
  }

  bool is_reference(ir::ValueId value) const {
    return value.is_local() && code_.module.types[code_.ir_function[value].type].is_relocatable();
  }

  const Code& code_;
  const machine::Function& function_;
  const stack_map::Table& table_;
  Point point_;
  const machine::Instruction& instruction_;
  const machine::Call& call_;
  std::multimap<Storage, machine::VirtualId> at_home_;  // The call's operands that are in slots.
};

}  // namespace

bool Safepoint::updates(Storage place) const {
  return std::ranges::binary_search(pairs, place, {}, derived_place);
}

Safepoints read_safepoints(const Code& code, const stack_map::Table& table,
                           const MappedFunction& mapped) {
  const machine::Frame& frame = code.function.frame;
  const std::uint64_t stack_size =
      has_fixed_size(frame) ? frame_size(frame) : stack_map::unknown_stack_size;
  const std::vector<Point> calls = code.calls_with_records();
  const std::span<const stack_map::Record> records = mapped.records;

  Safepoints safepoints(code.function.calls.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Point call = calls[i];
    code.require(i < records.size(), call, "has no record in the stack map");
    // A plain record marks a place, which may be where the record before it is.
    const bool may_share = code.function.calls[code.at(call).call].has_plain_record();
    code.require(
        i == 0 || records[i - 1].return_offset < records[i].return_offset + (may_share ? 1 : 0),
        call, "has a record whose return address is out of order");
    code.require(mapped.stack_size == stack_size, call, "has a record under the wrong stack size");
    safepoints[code.at(call).call] = RecordReader(code, table, call).read(records[i]);
  }
  code.require(calls.size() == records.size(), {machine::entry_block, 0},
               "begins a function that has more records than safepoints");
  return safepoints;
}

}  // namespace rootwalk::verify
