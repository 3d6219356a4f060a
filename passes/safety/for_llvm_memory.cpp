// `check --for=llvm`: references in globals and allocas, which LLVM makes no roots of.
//
//     store ptr addrspace(1) %box, ptr %slot
//     call void @rw_collect()
//     %again = load ptr addrspace(1), ptr %slot      ; current under rootwalk, and stale under LLVM
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "ir/printer.h"
#include "passes/prepare/prepare.h"
#include "passes/safety/warnings.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// Where a module stores references and which places it may register as roots, by object.
struct RootSurvey {
  Table<ObjectId, Site> store;
  Table<ObjectId, bool> is_registered;
};

RootSurvey survey_roots(Inspection& inspection) {
  const Module& module = inspection.module();
  const PointsTo& points_to = inspection.points_to();
  RootSurvey survey;
  survey.store.assign(points_to.objects().size());
  survey.is_registered.assign(points_to.objects().size());
  const auto mark = [&](Site address) {
    for (const ObjectId object : points_to.targets(address)) survey.is_registered[object] = true;
  };
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    for (const ValueId value : find_instructions(function, [](ValueId) { return true; })) {
      const Site site{id, value};
      if (stores(function[value].opcode)) {
        const Site stored = inspection.stored_by(site);
        if (!inspection.type_of(stored).holds_references) continue;
        if (!may_move(inspection.nature(stored))) continue;
        if (inspection.natures(id).is_allocation_pointer(stored.value)) continue;
        for (const ObjectId object : points_to.targets(inspection.address_of(site))) {
          if (!survey.store[object].value) survey.store[object] = site;
        }
      }
      if (!function[value].is_call()) continue;
      const CallOperands operands = function.call_operands(value);
      for (const ValueId live : operands.live) mark({id, live});
      const GlobalId callee = direct_callee(module, function, value);
      const Summary summary = inspection.summary(site);
      const bool is_unknown = callee && !module.globals[callee].body && !summary.is_known;
      for (const ValueId argument : operands.arguments) {
        // Another runtime has its own `rw_add_root`. Most slots that are passed to unknown code are
        // there for a result, but a global has little other reason.
        const bool is_global = bool{locate(module, function, argument).object.global};
        if (summary.adds_root || (is_unknown && is_global)) mark({id, argument});
      }
    }
  }
  // A table of roots, for the runtime to read.
  for (const Global& global : module.globals) {
    if (global.initializer && !module.types[global.type].holds_references) {
      mark({{}, global.initializer});
    }
  }
  return survey;
}

void check_globals(Inspection& inspection, const RootSurvey& survey) {
  const Module& module = inspection.module();
  for (const ObjectId object : inspection.points_to().objects().ids()) {
    const GlobalId id = inspection.points_to().objects()[object].global;
    if (!id || !survey.store[object].value || survey.is_registered[object]) continue;
    const Global& global = module.globals[id];
    if (!global.is_defined() || global.is_constant || !global.section.empty() ||
        !module.types[global.type].holds_references) {
      continue;
    }
    inspection.warn(Warning::LlvmGlobal, global.position,
                    fmt::format("{} holds a reference, and is never registered as a root; LLVM "
                                "lists no globals",
                                global_name(module, id)));
    inspection.note(survey.store[object],
                    "a reference is stored in it here; give its address to "
                    "the collector first, as with rw_add_root");
  }
}

// An instruction's reading or writing of references in an alloca, or in a `byval` parameter.
struct SlotAccess {
  ValueId slot;
  std::optional<std::uint64_t> offset;  // Absent unless it is of one known reference.
  bool reads = false;
  bool writes = false;
};

// Walks back from each read of a slot to the writes that it may see, looking for a collection.
class FrameChecker {
 public:
  FrameChecker(Inspection& inspection, const RootSurvey& survey, FunctionId id)
      : inspection_(inspection),
        survey_(survey),
        module_(inspection.module()),
        id_(id),
        function_(inspection.function(id)),
        graph_(feasible_graph(module_, function_)) {}

  void check() {
    constexpr std::int64_t steps_per_value = 256;
    steps_left_ = steps_per_value * function_.values.size();
    for (const ValueId value : function_.values.ids()) {
      if (function_[value].block && is_for_references(value)) allocas_.insert(value);
    }
    for (const ValueId value : function_.values.ids()) {
      if (function_[value].block) find_accesses(value);
    }
    for (const BlockId block : function_.layout) {
      const std::vector<ValueId>& instructions = function_.blocks[block].instructions;
      for (std::size_t at = 0; at < instructions.size(); ++at) {
        for (const SlotAccess& access : accesses_of(instructions[at])) {
          if (access.reads && !reported_.contains(access.slot)) check_read(access, block, at);
        }
      }
    }
  }

 private:
  // Whether it is an alloca that rootwalk keeps current: as a root if its type shows references,
  // and by promoting it if, whatever its type, only references are loaded and stored.
  bool is_for_references(ValueId value) const {
    if (function_[value].opcode != Opcode::Alloca) return false;
    if (module_.types[function_[value].element_type].holds_references) return true;
    return std::ranges::all_of(inspection_.uses({id_, value}), [&](Use use) {
      const Site user{id_, use.user};
      if (inspection_[user].opcode == Opcode::Load)
        return inspection_.type_of(user).holds_references;
      if (inspection_[user].opcode == Opcode::Store) {
        return inspection_.type_of(inspection_.operand(user, 0)).holds_references;
      }
      return is_lifetime_marker(module_, function_, use.user);
    });
  }

  // What an address lies in, if that holds references and nothing makes roots of them.
  ValueId slot_of(ValueId address) const {
    const ValueId slot = locate(module_, function_, address).object.value;
    if (!slot.is_local()) return {};
    if (function_.is_parameter(slot)) {
      const AttributeListId list = module_.globals[function_.global].attributes;
      const Attributes passing = module_.attribute_lists[list].parameter(slot.index);
      const bool is_copy = passing.has(Attribute::ByVal) && passing.pointee;
      return is_copy && module_.types[passing.pointee].holds_references ? slot : ValueId{};
    }
    const bool is_slot = allocas_.contains(slot) &&
                         !survey_.is_registered[inspection_.points_to().targets({id_, slot})[0]];
    return is_slot ? slot : ValueId{};
  }

  void find_accesses(ValueId user) {
    const Opcode opcode = function_[user].opcode;
    if (opcode == Opcode::Load || opcode == Opcode::Store) {
      const ValueId slot = slot_of(function_.operands(user).back());
      const bool is_load = opcode == Opcode::Load;
      const Type& type = inspection_.type_of({id_, is_load ? user : function_.operands(user)[0]});
      if (!slot || !type.holds_references) return;
      const MemoryLocation location = location_of(module_, function_, user);
      SlotAccess& access = accesses_[user].emplace_back(SlotAccess{slot, {}, is_load, !is_load});
      if (location.has_constant_offset() && type.is_reference()) access.offset = location.offset;
    }
    if (!function_[user].is_call()) return;
    const Summary summary = inspection_.summary({id_, user});
    const bool copies = summary.memory == MemoryFlow::Copy;
    if (summary.is_known && !copies) return;
    const std::span<const ValueId> arguments = function_.call_operands(user).arguments;
    for (std::uint32_t i = 0; i < arguments.size(); ++i) {
      const Attributes passing =
          module_.attribute_lists[function_.call(user).attributes].parameter(i);
      const bool only_reads = (copies && i == 1) || passing.has(Attribute::ByVal);
      const bool only_writes = (copies && i == 0) || passing.has(Attribute::StructReturn);
      if (const ValueId slot = slot_of(arguments[i])) {
        accesses_[user].push_back({slot, {}, !only_writes, !only_reads});
      }
    }
  }

  std::span<const SlotAccess> accesses_of(ValueId instruction) const {
    const auto found = accesses_.find(instruction);
    return found == accesses_.end() ? std::span<const SlotAccess>() : found->second;
  }

  // The first `count` instructions of a block, with a collection between them and the read if
  // `crossed` names one.
  struct Stretch {
    BlockId block;
    std::size_t count;
    ValueId crossed;
  };

  void check_read(const SlotAccess& read, BlockId block, std::size_t at) {
    const ValueId reader = function_.blocks[block].instructions[at];
    // A callee that has the slot's address may read it after it has collected.
    const bool reads_late = read.writes && inspection_.may_collect({id_, reader});
    std::vector<Stretch> pending{{block, at, reads_late ? reader : ValueId{}}};
    while (!pending.empty()) {
      Stretch stretch = pending.back();
      pending.pop_back();
      const ValueId writer = walk_back(read, stretch);
      if (steps_left_ < 0) return;
      const bool is_argument =
          !writer && stretch.block == entry_block && function_.is_parameter(read.slot);
      if (stretch.crossed && (is_argument || (writer && leaves_object(writer, read)))) {
        return report(read.slot, stretch.crossed, reader);
      }
      if (writer) continue;
      for (const Node from : graph_.predecessors(stretch.block.index)) {
        if (!visited_.emplace(read.slot, read.offset, from, bool{stretch.crossed}).second) continue;
        const BlockId earlier{from};
        pending.push_back(
            {earlier, function_.blocks[earlier].instructions.size(), stretch.crossed});
      }
    }
  }

  // The last write in a stretch that the read may see. Notes any collection that follows it.
  ValueId walk_back(const SlotAccess& read, Stretch& stretch) {
    while (stretch.count > 0 && steps_left_-- > 0) {
      const ValueId value = function_.blocks[stretch.block].instructions[--stretch.count];
      const auto overlaps = [&](const SlotAccess& access) {
        return access.writes && access.slot == read.slot &&
               (!access.offset || !read.offset || access.offset == read.offset);
      };
      // A null in one member doesn't tell what the others hold.
      if (std::ranges::any_of(accesses_of(value), overlaps) &&
          (read.offset || !stretch.crossed || leaves_object(value, read))) {
        return value;
      }
      if (inspection_.may_collect({id_, value})) stretch.crossed = value;
    }
    return {};
  }

  // A slot that goes from one call straight to another is most likely there for their results.
  bool leaves_object(ValueId writer, const SlotAccess& read) {
    if (!function_[writer].is_call()) {
      return may_move(inspection_.nature(inspection_.operand({id_, writer}, 0)));
    }
    return !read.writes || inspection_.summary({id_, writer}).is_known;
  }

  void report(ValueId slot, ValueId call, ValueId reader) {
    reported_.insert(slot);
    inspection_.warn(
        Warning::LlvmAlloca, function_[slot].position,
        fmt::format("{} holds a reference across the call to {}, and LLVM relocates "
                    "nothing in the frame",
                    inspection_.name({id_, slot}), inspection_.callee_name({id_, call})));
    inspection_.note({id_, reader},
                     "it is used here; run sroa before the rewrite, and keep what "
                     "that can't promote in the heap");
  }

  Inspection& inspection_;
  const RootSurvey& survey_;
  const Module& module_;
  const FunctionId id_;
  const Function& function_;
  const Graph graph_;
  std::set<ValueId> allocas_;  // Those that are for references.
  std::map<ValueId, std::vector<SlotAccess>> accesses_;
  std::set<std::tuple<ValueId, std::optional<std::uint64_t>, Node, bool>> visited_;
  std::set<ValueId> reported_;
  std::int64_t steps_left_ = 0;  // Without a budget, slots times blocks could be quadratic.
};

}  // namespace

void warn_of_memory_for_llvm(Inspection& inspection) {
  const RootSurvey survey = survey_roots(inspection);
  check_globals(inspection, survey);
  for (const FunctionId id : inspection.module().functions.ids()) {
    if (inspection.function(id).uses_statepoints()) FrameChecker(inspection, survey, id).check();
  }
}

}  // namespace rootwalk::passes
