#include "passes/safety/false_bases.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "passes/basics/memory_location.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// The scalars in a vector or aggregate that are of interest, numbered in order, modulo 64.
using Lanes = std::uint64_t;
constexpr Lanes all_lanes = ~Lanes{0};

// The operands that an instruction hands on to code that will take them for bases.
template <class MayCollect>
std::span<const ValueId> handed_on(const Function& function, ValueId instruction,
                                   MayCollect may_collect) {
  const Value& value = function[instruction];
  if (value.opcode == Opcode::Store) return function.operands(instruction).first(1);
  if (value.opcode == Opcode::Return) return function.operands(instruction);
  if (!value.is_call() || !may_collect(instruction)) return {};
  return function.call_operands(instruction).arguments;
}

struct Leak {
  ValueId interior;
  ValueId sink;
  std::uint32_t argument = 0;  // If the sink is a call.
};

// Searches backward from each sink for address arithmetic. No lane of a value is visited twice, so
// each interior pointer is found once, with the first sink that it reaches.
class LeakFinder {
 public:
  LeakFinder(const Module& module, const Function& function)
      : module_(module), function_(function) {}

  template <class MayCollect>
  std::vector<Leak> run(MayCollect may_collect) {
    for (const BlockId block : function_.layout) {
      for (const ValueId sink : function_.blocks[block].instructions) {
        const std::span<const ValueId> values = handed_on(function_, sink, may_collect);
        for (std::uint32_t i = 0; i < values.size(); ++i) search({values[i], sink, i});
      }
    }
    return std::move(leaks_);
  }

 private:
  const Type& type_of(ValueId value) const {
    return module_.types[module_.type_of(function_, value)];
  }
  Lanes lanes_of(ValueId value) const {
    const std::uint64_t count = type_of(value).scalar_count;
    return count >= 64 ? all_lanes : (Lanes{1} << count) - 1;
  }

  void search(Leak suspect) {
    reach(suspect.interior, all_lanes);
    while (!pending_.empty()) {
      const auto [value, lanes] = pending_.back();
      pending_.pop_back();
      suspect.interior = value;
      step_back(suspect, lanes);
    }
  }

  void reach(ValueId value, Lanes lanes) {
    if (!value.is_local() || !type_of(value).holds_references) return;
    const Opcode opcode = function_[value].opcode;
    if (opcode == Opcode::Parameter || opcode == Opcode::Load) return;
    if (visited_.empty()) visited_.assign(function_.values.size());
    lanes &= lanes_of(value) & ~visited_[value];
    visited_[value] |= lanes;
    if (lanes != 0) pending_.emplace_back(value, lanes);
  }

  void step_back(const Leak& suspect, Lanes lanes) {
    const ValueId value = suspect.interior;
    const std::span<const ValueId> operands = function_.operands(value);
    switch (function_[value].opcode) {
      case Opcode::GetElementPtr: {
        const MemoryLocation location = locate(module_, function_, value);
        if (location.object.value.is_constant() || location.object.global) return;
        if (location.anchor == location.object && location.offset == 0) {
          return reach(location.anchor.value,
                       type_of(location.anchor.value).count ? lanes : all_lanes);
        }
        visited_[value] = all_lanes;
        return leaks_.push_back(suspect);
      }
      case Opcode::Phi:
      case Opcode::Select:
      case Opcode::Freeze:
      case Opcode::BitCast:
        for (const ValueId operand : operands) reach(operand, lanes);
        return;
      case Opcode::ExtractElement:
      case Opcode::ExtractValue: {
        const std::optional<int> first = first_lane(operands[0], operands.subspan(1));
        return reach(operands[0], first ? std::rotl(lanes, *first) : all_lanes);
      }
      case Opcode::InsertElement:
      case Opcode::InsertValue: {
        const std::optional<int> first = first_lane(value, operands.subspan(2));
        const bool is_exact = first && type_of(value).scalar_count <= 64;
        reach(operands[1], first ? std::rotr(lanes, *first) : all_lanes);
        return reach(operands[0],
                     is_exact ? lanes & ~std::rotl(lanes_of(operands[1]), *first) : lanes);
      }
      case Opcode::ShuffleVector: return step_through_shuffle(operands, lanes);
      case Opcode::GcRelocate:
        if (names_other_base(value)) leaks_.push_back(suspect);
        return;
      default: return;
    }
  }

  // Where the member that constant `indices` name begins.
  std::optional<int> first_lane(ValueId whole, std::span<const ValueId> indices) const {
    const Type* type = &type_of(whole);
    std::uint64_t first = 0;
    for (const ValueId index : indices) {
      if (!is_number(module_, index)) return std::nullopt;
      const std::uint64_t member = module_.constants[index].low;
      if (type->kind == TypeKind::Struct) {
        for (std::uint64_t i = 0; i < member; ++i) {
          first += module_.types[type->members[i]].scalar_count;
        }
        type = &module_.types[type->members[member]];
      } else {
        type = &module_.types[type->element];
        first += member * type->scalar_count;
      }
    }
    return first % 64;
  }

  void step_through_shuffle(std::span<const ValueId> operands, Lanes lanes) {
    const Constant& mask = module_.constants[operands[2]];
    if (mask.kind == ConstantKind::Zero) return reach(operands[0], 1);
    if (mask.kind != ConstantKind::Aggregate) return;
    const std::uint64_t width = type_of(operands[0]).count;
    const std::span<const ValueId> choices = module_.constants.elements(mask);
    for (std::size_t lane = 0; lane < choices.size(); ++lane) {
      if ((lanes >> lane % 64 & 1) == 0 || !is_number(module_, choices[lane])) continue;
      const std::uint64_t choice = module_.constants[choices[lane]].low;
      reach(operands[choice < width ? 0 : 1], Lanes{1} << choice % width % 64);
    }
  }

  // Whether a relocate says that its pointer is derived, and address arithmetic agrees.
  bool names_other_base(ValueId relocate) const {
    const ValueId token = function_.operands(relocate)[0];
    if (!token.is_local() || !function_.is_statepoint(token)) return false;
    const std::span<const ValueId> live = function_.call_operands(token).live;
    const MemoryLocation derived =
        locate(module_, function_, live[function_[relocate].derived_index]);
    return derived.object.value == live[function_[relocate].base_index] &&
           (derived.anchor != derived.object || derived.offset != 0);
  }

  const Module& module_;
  const Function& function_;
  Table<ValueId, Lanes> visited_;
  std::vector<std::pair<ValueId, Lanes>> pending_;
  std::vector<Leak> leaks_;
};

// How a sink hands a value on, to follow "is".
std::string describe_sink(const Inspection& inspection, Site sink) {
  if (inspection[sink].opcode == Opcode::Return) return "returned";
  if (inspection[sink].is_call()) {
    return fmt::format("passed to {}, which may collect", inspection.callee_name(sink));
  }
  return fmt::format("stored through {}", inspection.name(inspection.operand(sink, 1)));
}

// Points at a place where a known callee uses an argument after a collection.
void note_later_use(Inspection& inspection, Site call, std::uint32_t argument) {
  constexpr std::size_t longest_search = 64;
  const Module& module = inspection.module();
  const GlobalId callee = direct_callee(module, module.functions[call.function], call.value);
  const FunctionId body = callee ? module.globals[callee].body : FunctionId{};
  if (!body || argument >= module.functions[body].parameter_count) return;
  const Site parameter{body, ValueId{argument}};
  const std::span<const Use> uses = inspection.uses(parameter);
  for (const Use use : uses.first(std::min(uses.size(), longest_search))) {
    const ValueId crossed = inspection.epochs(body).crossed(use);
    if (!crossed) continue;
    return inspection.note(
        {body, use.user},
        fmt::format("it arrives as {}, and is used here after the call to {}",
                    inspection.name(parameter), inspection.callee_name({body, crossed})));
  }
}

}  // namespace

bool may_leak_interior_pointer(const Module& module, const LeafCalls& leaves,
                               const Function& function) {
  const auto is_safepoint = [&](ValueId call) { return leaves.is_safepoint(function, call); };
  return !LeakFinder(module, function).run(is_safepoint).empty();
}

void warn_of_interior_pointers(Inspection& inspection, FunctionId id) {
  const Function& function = inspection.module().functions[id];
  const auto may_collect = [&](ValueId call) { return inspection.may_collect({id, call}); };
  for (const Leak& leak : LeakFinder(inspection.module(), function).run(may_collect)) {
    const Site sink{id, leak.sink};
    const std::string name = inspection.name({id, leak.interior});
    inspection.warn(inspection[sink].position,
                    fmt::format("the interior pointer {} is {}; from there on it is taken for the "
                                "start of an object",
                                name, describe_sink(inspection, sink)));
    if (inspection[sink].is_call()) note_later_use(inspection, sink, leak.argument);
    inspection.note({id, leak.interior},
                    fmt::format("{} is computed here; hand on the object and the offset instead, "
                                "and add them where the address is needed",
                                name));
  }
}

bool adopts_plain_pointer(const Module& module, const Function& function, ValueId instruction) {
  const Value& cast = function[instruction];
  if (cast.opcode != Opcode::AddrSpaceCast && cast.opcode != Opcode::IntToPtr) return false;
  ValueId pointer = function.operands(instruction)[0];
  if (cast.opcode == Opcode::IntToPtr) {
    if (!pointer.is_local() || function[pointer].opcode != Opcode::PtrToInt) return false;
    pointer = function.operands(pointer)[0];
  }
  return module.types[cast.type].holds_references && !is_number(module, pointer) &&
         !module.types[module.type_of(function, pointer)].holds_references;
}

namespace {

void report_adoption(Inspection& inspection, Site cast, Site user, ValueId crossed) {
  const std::string name = inspection.name(cast);
  const Site call{cast.function, crossed};
  inspection.warn(
      inspection[cast].position,
      fmt::format(
          "{} is a plain pointer cast to a reference, and is {}; the collector will take it "
          "for an object of its own",
          name,
          crossed ? fmt::format("live across the call to {}", inspection.callee_name(call))
                  : describe_sink(inspection, user)));
  if (crossed) inspection.note_collection(call);
  inspection.note(user, fmt::format("{} is used here; keep it a plain pointer, or copy what it "
                                    "points to into an object on the heap",
                                    name));
}

// Follows the cast's result forward, to the first use that shows it to the collector.
void follow_adoption(Inspection& inspection, Site cast, Table<ValueId, bool>& is_visited) {
  const FunctionId id = cast.function;
  const Function& function = inspection.module().functions[id];
  const auto may_collect = [&](ValueId call) { return inspection.may_collect({id, call}); };
  std::vector<ValueId> copies{cast.value};
  for (std::size_t done = 0; done < copies.size(); ++done) {
    for (const Use use : inspection.uses({id, copies[done]})) {
      const ValueId crossed = inspection.epochs(id).crossed(use);
      const std::span<const ValueId> handed = handed_on(function, use.user, may_collect);
      if (crossed || std::ranges::find(handed, copies[done]) != handed.end()) {
        return report_adoption(inspection, cast, {id, use.user}, crossed);
      }
      const Value& user = function[use.user];
      if (user.is_call() || user.opcode == Opcode::Load || is_visited[use.user]) continue;
      is_visited[use.user] = true;
      if (inspection.type_of({id, use.user}).holds_references) copies.push_back(use.user);
    }
  }
}

}  // namespace

void warn_of_adopted_pointers(Inspection& inspection, FunctionId function,
                              std::span<const ValueId> casts) {
  Table<ValueId, bool> is_visited(inspection.module().functions[function].values.size());
  for (const ValueId cast : casts) follow_adoption(inspection, {function, cast}, is_visited);
}

}  // namespace rootwalk::passes
