#include "passes/safety/untagged_bases.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <initializer_list>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "ir/bits.h"
#include "ir/edit.h"
#include "ir/pointer_flow.h"
#include "ir/printer.h"
#include "passes/prepare/prepare.h"
#include "passes/safety/warnings.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// A set of remainders by 8, one to a bit. An address without a tag has the remainder 0.
using Remainders = std::uint8_t;
constexpr Remainders aligned = 1;

enum class Compiler : std::uint8_t { Ours, Llvm };

// How a reference is made from an untagged base, if it is.
struct Descent {
  ValueId base;                         // One of them, if there are several.
  std::optional<std::uint64_t> offset;  // Absent if it varies.
  bool is_merged = false;               // There is a phi or a select on the way.

  bool operator==(const Descent&) const = default;
};

// Finds the bases of one function that have no tag, and the references that are made from them.
class UntaggedBases {
 public:
  UntaggedBases(const Module& module, const Function& function, const runtime::ValueFormat& format)
      : module_(module),
        function_(function),
        format_(format),
        pairs_(function),
        natures_(module, function, format),
        is_followed_at_once_(function.values.size()),
        descents_(function.values.size()) {
    direct_ = find_remainders(/*through_choices=*/false);
    merged_ = find_remainders(/*through_choices=*/true);
    find_descents();
  }

  // Whether it is a base that is surely an address with no tag.
  bool is_untagged(ValueId value) const {
    return is_movable_base(value) && (is_allocation(value) || remainders(value) == aligned);
  }
  // Whether it is a base that is surely an address, though perhaps with a tag.
  bool may_be_untagged(ValueId value) const {
    return is_untagged(value) ||
           (is_movable_base(value) && remainders(value) == 0 &&
            (is_followed_at_once_[value] || natures_.is_allocation_pointer(value)));
  }

  Descent descent(ValueId value) const { return value.is_local() ? descents_[value] : Descent{}; }
  // Whether it is its base with a tag on. Beside that, the walk knows the base for an address.
  // LLVM may work `base + tag` out again after the call, and leave it out of the record. It can't
  // do that for a phi or a select.
  bool shows_tag(const Descent& descent, Compiler compiler = Compiler::Ours) const {
    if (compiler == Compiler::Llvm && !descent.is_merged) return false;
    return descent.offset && format_.untagged(*descent.offset) == 0 &&
           !format_.is_number(*descent.offset);
  }

  // The references that a reference is made from.
  std::vector<ValueId> inputs(ValueId value) const {
    if (function_[value].opcode == Opcode::GcRelocate) {
      const ValueId derived = pairs_.of(value).derived;
      return derived && derived.is_local() ? std::vector{derived} : std::vector<ValueId>{};
    }
    std::vector<ValueId> found;
    for (const ValueId input : pointer_flow(module_, function_, value).inputs) {
      if (input.is_local() && holds_references(input)) found.push_back(input);
    }
    return found;
  }

  // Each local reference that is used after one of the calls, with such a call.
  std::set<std::pair<ValueId, ValueId>> find_crossings(std::span<const ValueId> calls) const {
    const Crossings crossings(module_, function_, calls);
    const Groups<Use> uses =
        find_uses(function_, [&](ValueId value) { return holds_references(value); });
    std::set<std::pair<ValueId, ValueId>> found;
    for (const ValueId value : function_.values.ids()) {
      for (const Use use : uses[value.index]) {
        if (const ValueId call = crossings.crossed(use)) found.emplace(value, call);
      }
    }
    return found;
  }

 private:
  bool holds_references(ValueId value) const {
    return module_.types[function_[value].type].holds_references;
  }
  FlowKind flow_of(ValueId value) const { return pointer_flow(module_, function_, value).how; }

  bool is_movable_base(ValueId value) const {
    if (function_[value].type != types::reference) return false;
    if (!function_[value].block && !function_.is_parameter(value)) return false;
    const FlowKind how = flow_of(value);
    const bool is_base = how == FlowKind::Source || how == FlowKind::CallResult ||
                         how == FlowKind::Converted || how == FlowKind::Members;
    return is_base && (is_allocation(value) || may_move(natures_.of(value)));
  }

  bool is_allocation(ValueId value) const {
    if (function_[value].opcode == Opcode::GcResult) value = function_.operands(value)[0];
    if (!value.is_local() || !function_[value].is_call()) return false;
    const GlobalId callee = direct_callee(module_, function_, value);
    return callee && module_.globals[callee].name == "rw_alloc" && !module_.globals[callee].body;
  }

  // A phi may be followed only for some of its inputs, so what is learned through one counts less.
  Remainders remainders(ValueId value) const {
    return direct_[value] != 0 ? direct_[value] : merged_[value];
  }

  // What a reference adds to its inputs. Absent if that varies.
  std::optional<std::int64_t> offset_of(ValueId value) const {
    if (function_[value].opcode == Opcode::GetElementPtr) {
      return constant_offset(module_, function_, value);
    }
    return flow_of(value) == FlowKind::Offset ? std::nullopt : std::optional<std::int64_t>(0);
  }

  // The remainders that the inputs of a reference have, if it has these. None if they are unknown.
  Remainders before(ValueId value, Remainders after) const {
    if (const std::optional<std::int64_t> offset = offset_of(value)) {
      constexpr Remainders tagged = 2;  // A huge offset takes a tag off the top of the word.
      return fits_immediate(*offset) ? std::rotr(after, static_cast<int>(*offset & 7)) : tagged;
    }
    const bool steps_by_words = function_[value].opcode == Opcode::GetElementPtr &&
                                function_.operands(value).size() == 2 &&
                                module_.types[function_[value].element_type].size % 8 == 0;
    return steps_by_words ? after : 0;
  }

  // Works backward from each aligned load and store.
  Table<ValueId, Remainders> find_remainders(bool through_choices) {
    const auto is_access = [&](ValueId value) {
      return loads(function_[value].opcode) || stores(function_[value].opcode);
    };
    std::vector<std::pair<ValueId, Remainders>> pending;
    for (const ValueId access : find_instructions(function_, is_access)) {
      const ValueId address = accessed_address(function_, access);
      const BlockId block = function_[access].block;
      if (!address.is_local() || !holds_references(address)) continue;
      if (natures_.is_number_in(address, block)) continue;  // A pointer of C's, kept as a number.
      if (function_[access].alignment() >= 8) pending.emplace_back(address, aligned);
      const ValueId object = locate(module_, function_, address).object.value;
      if (object && object.is_local() &&
          block == (function_.is_parameter(object) ? entry_block : function_[object].block)) {
        is_followed_at_once_[object] = true;
      }
    }
    Table<ValueId, Remainders> found(function_.values.size());
    while (!pending.empty()) {
      const auto [value, more] = pending.back();
      pending.pop_back();
      if ((more & ~found[value]) == 0) continue;
      found[value] |= more;
      if (!through_choices && flow_of(value) == FlowKind::Choice) continue;
      for (const ValueId input : inputs(value)) pending.emplace_back(input, before(value, more));
    }
    return found;
  }

  // Works forward from each untagged base. A descent changes at most three times.
  void find_descents() {
    std::vector<Groups<ValueId>::Entry> edges;
    std::vector<ValueId> pending;
    for (const ValueId value : function_.values.ids()) {
      if (is_untagged(value)) {
        descents_[pending.emplace_back(value)] = {value, 0};
      } else if (function_[value].block && holds_references(value)) {
        for (const ValueId input : inputs(value)) edges.emplace_back(input.index, value);
      }
    }
    const Groups<ValueId> users(function_.values.size(), edges);
    while (!pending.empty()) {
      const ValueId input = pending.back();
      pending.pop_back();
      for (const ValueId user : users[input.index]) {
        Descent next = descents_[input];
        const std::optional<std::int64_t> step = offset_of(user);
        next.offset = next.offset && step ? std::optional(*next.offset + *step) : std::nullopt;
        next.is_merged |= flow_of(user) == FlowKind::Choice;
        Descent& known = descents_[user];
        if (known.base) {
          const bool agrees = known.offset == next.offset ||
                              (known.base != next.base && shows_tag(known) && shows_tag(next));
          next = {known.base, agrees ? known.offset : std::nullopt,
                  known.is_merged || next.is_merged};
        }
        if (std::exchange(known, next) != next) pending.push_back(user);
      }
    }
  }

  const Module& module_;
  const Function& function_;
  const runtime::ValueFormat format_;
  const RelocatedPairs pairs_;
  const Natures natures_;
  Table<ValueId, std::uint8_t> is_followed_at_once_;  // In the block that defines it.
  Table<ValueId, Remainders> direct_;
  Table<ValueId, Remainders> merged_;
  Table<ValueId, Descent> descents_;
};

constexpr const char* usual_cure =
    "put the tag on with ptrtoint, `or` and inttoptr, and use only that value after the call";

std::string describe(const Module& module, const Function& function, ValueId base, ValueId call) {
  return fmt::format(
      "{} is an address without a tag, which --numbers makes a number, and is the base of a "
      "reference that is live across the call to {}",
      source_name(module, function, base),
      source_name(module, function, function.operands(call)[0]));
}

[[noreturn]] void refuse(const Module& module, const Function& function, ValueId base, ValueId call,
                         const char* cure) {
  throw Error(function[call].position,
              fmt::format("unsupported: {}, so the collector would skip it; {}",
                          describe(module, function, base, call), cure));
}

// The input's own statepoints keep their pairs, and one of those must show the base with a tag.
// Gives the bases for which none does, each with its statepoint.
std::set<std::pair<ValueId, ValueId>> find_skipped(const Function& function,
                                                   const UntaggedBases& bases, Compiler compiler) {
  const RelocatedPairs pairs(function);
  std::vector<RelocatedPair> doubtful;
  std::set<std::pair<ValueId, ValueId>> shown;
  for (const ValueId value : function.values.ids()) {
    if (function[value].opcode != Opcode::GcRelocate || !function[value].block) continue;
    const RelocatedPair pair = pairs.of(value);
    if (!pair.statepoint || bases.descent(pair.base).offset != 0U) continue;
    doubtful.push_back(pair);
    if (bases.shows_tag(bases.descent(pair.derived), compiler)) {
      shown.emplace(pair.statepoint, pair.base);
    }
  }
  std::set<std::pair<ValueId, ValueId>> skipped;
  for (const RelocatedPair& pair : doubtful) {
    if (shown.contains({pair.statepoint, pair.base})) continue;
    skipped.emplace(bases.descent(pair.base).base, pair.statepoint);
  }
  return skipped;
}

// The bases that need a tag, each with a call that it must survive.
std::vector<std::pair<ValueId, ValueId>> find_needy(const Function& function,
                                                    const UntaggedBases& bases,
                                                    std::span<const ValueId> calls) {
  const std::set<std::pair<ValueId, ValueId>> crossings = bases.find_crossings(calls);
  std::vector<std::pair<ValueId, ValueId>> pending(crossings.rbegin(), crossings.rend());
  for (const ValueId call : calls) {
    for (const ValueId value : function.call_operands(call).deopt) {
      if (value.is_local()) pending.emplace_back(value, call);
    }
  }
  std::vector<std::pair<ValueId, ValueId>> needy;
  Table<ValueId, std::uint8_t> is_seen(function.values.size());
  while (!pending.empty()) {
    const auto [value, call] = pending.back();
    pending.pop_back();
    if (std::exchange(is_seen[value], true)) continue;
    if (bases.may_be_untagged(value)) needy.emplace_back(value, call);
    for (const ValueId input : bases.inputs(value)) pending.emplace_back(input, call);
  }
  return needy;
}

// For each parameter and instruction, the first instruction that can use it, if that is no phi.
Table<ValueId, ValueId> find_places_after(const Function& function) {
  Table<ValueId, ValueId> places(function.values.size());
  for (const ValueId parameter : function.parameters()) {
    places[parameter] = function.blocks[entry_block].instructions.front();
  }
  for (const BlockId block : function.layout) {
    const std::vector<ValueId>& list = function.blocks[block].instructions;
    for (std::size_t i = 1; i < list.size(); ++i) places[list[i - 1]] = list[i];
    if (function[list.back()].opcode != Opcode::Invoke) continue;
    const BlockId normal = function.targets(list.back())[0];
    if (phis_of(function, normal).empty()) {
      places[list.back()] = function.blocks[normal].instructions.front();
    }
  }
  return places;
}

}  // namespace

void tag_untagged_bases(Module& module, Function& function, std::span<const ValueId> calls,
                        const runtime::ValueFormat& format) {
  const UntaggedBases bases(module, function, format);
  for (const auto& [base, statepoint] : find_skipped(function, bases, Compiler::Ours)) {
    refuse(module, function, base, statepoint, usual_cure);
  }
  const std::vector<std::pair<ValueId, ValueId>> needy = find_needy(function, bases, calls);
  if (needy.empty()) return;

  // No number has this bit. So `or` is right even for a base that turns out to have a tag.
  const std::uint64_t usable = format.tag_bits & format.number_mask;
  const std::uint64_t tag = usable & -usable;
  const auto is_query = [&](ValueId value) { return is_base_query(module, function, value); };
  const bool asks_for_bases = !find_instructions(function, is_query).empty();
  const Table<ValueId, ValueId> places = find_places_after(function);
  const auto can_tag = [&](ValueId base) { return tag != 0 && !asks_for_bases && places[base]; };
  for (const auto& [base, call] : needy) {
    if (can_tag(base) || !bases.is_untagged(base)) continue;
    refuse(module, function, base, call,
           tag == 0 ? "give --tag-bits the bits that tell a reference from a number" : usual_cure);
  }

  Table<ValueId, ValueId> replacements(function.values.size());
  std::vector<Insertion> insertions;
  std::vector<std::pair<ValueId, ValueId>> casts;  // Each with the base that it reads.
  for (const auto& entry : needy) {
    const ValueId base = entry.first;
    if (!can_tag(base)) continue;
    const auto add = [&](Opcode opcode, TypeId type, std::initializer_list<ValueId> operands) {
      const Suffix suffix = opcode == Opcode::IntToPtr ? Suffix::Base : Suffix::Recomputed;
      Value value = standing_for(function[base], opcode, type, suffix);
      if (opcode == Opcode::GetElementPtr) value.element_type = types::i8;
      insertions.push_back({function.create(value, operands), places[base]});
      return insertions.back().instruction;
    };
    const ValueId bits = add(Opcode::PtrToInt, types::i64, {base});
    const ValueId with_tag = add(Opcode::Or, types::i64, {bits, module.number(types::i64, tag)});
    const ValueId back = add(Opcode::Sub, types::i64, {bits, with_tag});
    const ValueId tagged = add(Opcode::IntToPtr, types::reference, {with_tag});
    replacements[base] = add(Opcode::GetElementPtr, types::reference, {tagged, back});
    casts.emplace_back(bits, base);
  }
  insert_instructions(function, insertions);
  replace_uses(function, std::move(replacements));
  for (const auto& [cast, base] : casts) function.operands(cast)[0] = base;
}

void warn_of_untagged_bases(const Module& module, Diagnostics& warnings,
                            const runtime::ValueFormat& format) {
  if (!makes_numbers_of_addresses(format)) return;
  Inspection inspection(module, warnings, format);
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = inspection.function(id);
    if (!function.uses_statepoints()) continue;
    std::vector<ValueId> calls;
    for (const ValueId call : inspection.collecting_calls(id)) {
      if (!function.is_statepoint(call)) calls.push_back(call);
    }
    const UntaggedBases bases(inspection.module(), function, format);
    const std::set<std::pair<ValueId, ValueId>> crossings = bases.find_crossings(calls);

    std::set<std::pair<ValueId, ValueId>> shown;
    for (const auto& [value, call] : crossings) {
      const Descent descent = bases.descent(value);
      if (bases.shows_tag(descent, Compiler::Llvm)) shown.emplace(descent.base, call);
    }
    std::set<std::pair<ValueId, ValueId>> skipped = find_skipped(function, bases, Compiler::Llvm);
    for (const auto& [value, call] : crossings) {
      const Descent descent = bases.descent(value);
      if (!descent.base || (descent.is_merged && shown.contains({descent.base, call}))) continue;
      skipped.emplace(descent.base, call);
    }
    ValueId last;
    for (const auto& [base, call] : skipped) {
      if (std::exchange(last, base) == base) continue;
      inspection.warn(Warning::LlvmUntagged, function[call].position,
                      fmt::format("{}, so the collector may skip it in LLVM's record; {}",
                                  describe(inspection.module(), function, base, call), usual_cure));
    }
  }
}

}  // namespace rootwalk::passes
