#include "passes/prepare/split_allocas.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <vector>

#include "ir/edit.h"
#include "ir/graph.h"
#include "passes/basics/queries.h"
#include "passes/prepare/alloca_uses.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// Where an address points.
struct Place {
  ValueId alloca;
  std::uint64_t offset = 0;

  auto operator<=>(const Place&) const = default;
};

// The last field of a struct that starts at or before an offset.
std::uint64_t field_at(const Type& type, std::uint64_t offset) {
  return std::ranges::upper_bound(type.offsets, offset) - type.offsets.begin() - 1;
}

// The scalar or vector that starts at an offset into a type, if one does.
TypeId member_at(const Types& types, TypeId id, std::uint64_t offset) {
  while (types[id].is_aggregate()) {
    const Type& type = types[id];
    if (offset >= type.size) return {};
    const std::uint64_t index =
        type.kind == TypeKind::Array ? offset / types[type.element].size : field_at(type, offset);
    offset -= types.member_offset(id, index);
    id = types.member_type(id, index);
  }
  return offset == 0 ? id : TypeId{};
}

class AllocaSplitter {
 public:
  AllocaSplitter(Module& module, Function& function)
      : module_(module),
        function_(function),
        places_(function.values.size()),
        must_stay_whole_(function.values.size()) {}

  void run() {
    // All the addresses come first, because a phi may use one that is defined after it.
    for (const Node block : reverse_postorder(control_flow_graph(function_))) {
      for (const ValueId value : function_.blocks[BlockId{block}].instructions) find_place(value);
    }
    for (const ValueId user : places_.ids()) {
      if (function_[user].block) inspect_operands(user);
    }
    for (const Use access : accesses_) redirect(access);
    for (const ValueId address : places_.ids()) {
      if (is_split(address)) removed_.push_back(address);
    }
    insert_instructions(function_, added_);
    remove_instructions(function_, removed_);
  }

 private:
  Place place_of(ValueId value) const { return value.is_local() ? places_[value] : Place{}; }
  bool is_split(ValueId address) const {
    return places_[address].alloca && !must_stay_whole_[places_[address].alloca];
  }
  TypeId member_type(Place place) const {
    return member_at(module_.types, function_[place.alloca].element_type, place.offset);
  }

  void find_place(ValueId value) {
    if (is_single_alloca(module_, function_, value)) {
      const Type& type = module_.types[function_[value].element_type];
      if (type.is_aggregate() && type.holds_references) places_[value] = {value};
    } else if (function_[value].opcode == Opcode::GetElementPtr) {
      const Place start = place_of(function_.operands(value)[0]);
      if (!start.alloca) return;
      if (const std::optional<std::int64_t> offset = constant_offset(module_, function_, value)) {
        places_[value] = {start.alloca, start.offset + *offset};
      }
    }
  }

  void inspect_operands(ValueId user) {
    if (places_[user].alloca) return;  // It only makes another address, whose users are inspected.
    const std::span<const ValueId> operands = function_.operands(user);
    for (std::uint32_t i = 0; i < operands.size(); ++i) {
      const Place place = place_of(operands[i]);
      if (!place.alloca) continue;
      const TypeId accessed = type_accessed_through(module_, function_, user, i);
      if (is_lifetime_marker(module_, function_, user) ||
          (accessed && accessed == member_type(place))) {
        accesses_.push_back({user, i});
      } else {
        must_stay_whole_[place.alloca] = true;
      }
    }
  }

  // Points a load or store at its member's own alloca, and drops a lifetime marker.
  void redirect(Use access) {
    const auto [user, operand] = access;
    const ValueId address = function_.operands(user)[operand];
    if (!is_split(address)) return;
    if (function_[user].is_call()) return removed_.push_back(user);

    const Place place = places_[address];
    ValueId& member = members_[place];
    if (!member) {
      Value alloca = function_[place.alloca];
      alloca.suffix = Suffix::Field;
      alloca.element_type = member_type(place);
      member = function_.create(alloca, std::array{function_.operands(place.alloca)[0]});
      added_.push_back({member, place.alloca});
    }
    function_.operands(user)[operand] = member;
  }

  Module& module_;
  Function& function_;
  Table<ValueId, Place> places_;
  Table<ValueId, bool> must_stay_whole_;
  std::vector<Use> accesses_;
  std::map<Place, ValueId> members_;
  std::vector<Insertion> added_;
  std::vector<ValueId> removed_;
};

}  // namespace

void split_allocas(Module& module, Function& function) { AllocaSplitter(module, function).run(); }

}  // namespace rootwalk::passes
