// The warnings about a reference that will be taken for the start of an object, and is not.
//
//     %field = getelementptr i8, ptr addrspace(1) %obj, i64 8
//     ret ptr addrspace(1) %field
//
// The search for bases works within one function, and trusts that whatever is passed in, returned
// by a call or loaded is a base. So the caller will record %field as a base, and the collector will
// look for a header where there is none. A *sink* is an instruction that has to deserve that trust:
// a store, a return, or a call that may collect.
//
// An *interior* pointer, like %field, must not reach a sink. Most are made by getelementptr, and
// are found by searching backward from each sink. A few are made as integers, and each of those is
// followed forward from its cast. A pointer that is past the start by no more than a tag is a base.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/bits.h"
#include "ir/pointer_flow.h"
#include "ir/printer.h"
#include "passes/basics/queries.h"
#include "passes/safety/warnings.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// ---- Sinks ----

// The operands that will be taken for bases; none if the instruction is no sink. `may_collect` is
// asked about a call.
template <class MayCollect>
std::span<const ValueId> handed_on(const Function& function, ValueId instruction,
                                   MayCollect may_collect) {
  const Value& value = function[instruction];
  if (stores(value.opcode)) return {&stored_value(function, instruction), 1};
  if (value.opcode == Opcode::Return) return function.operands(instruction);
  if (!value.is_call() || !may_collect(instruction)) return {};
  return function.call_operands(instruction).arguments;
}

// How a sink hands a value on, to follow "is".
std::string describe_sink(const Inspection& inspection, Site sink) {
  if (inspection[sink].opcode == Opcode::Return) return "returned";
  if (inspection[sink].is_call()) {
    return fmt::format("passed to {}, which may collect", inspection.callee_name(sink));
  }
  return fmt::format("stored through {}", inspection.name(inspection.address_of(sink)));
}

// ---- Searching backward for address arithmetic ----
//
//     %one  = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %field, i32 0
//     %both = insertelement <2 x ptr addrspace(1)> %one, ptr addrspace(1) %obj, i32 1
//     %lane = extractelement <2 x ptr addrspace(1)> %both, i32 1
//
// %lane is %obj, and a warning must not blame it for %field. So the search keeps track of which
// scalars inside a vector or a struct it is following: here lane 1 of %both, and nothing of %one.

// What the search assumes where the answer depends on values at run time: at a variable lane, or at
// an `llvm.ptrmask`. Suspect follows every input that might be the one, and Trust follows none.
enum class InDoubt : std::uint8_t { Suspect, Trust };

class InteriorSearch {
 public:
  InteriorSearch(const Module& module, const Function& function, const runtime::ValueFormat& format,
                 InDoubt in_doubt)
      : module_(module),
        function_(function),
        format_(format),
        in_doubt_(in_doubt),
        pairs_(function) {}

  // The getelementptrs, and the relocates of derived pointers, that can reach `value`. Each is
  // found by only the first search that comes to it, so all the searches together take linear time.
  std::vector<ValueId> search(ValueId value) {
    reach(value, all_scalars);
    while (!pending_.empty()) {
      const auto [next, scalars] = pending_.back();
      pending_.pop_back();
      step_back(next, scalars);
    }
    return std::exchange(found_, {});
  }

 private:
  // A set of the scalars in a value. They are numbered in order, and scalar i has bit i % 64.
  using Scalars = std::uint64_t;
  static constexpr std::uint64_t most_scalars = 64;
  static constexpr Scalars all_scalars = ~Scalars{0};

  void reach(ValueId value, Scalars scalars) {
    if (!value.is_local() || !type_of(value).holds_references) return;
    // Most searches end here, at a parameter or a load, and never need `visited_`.
    const Opcode opcode = function_[value].opcode;
    if (opcode == Opcode::Parameter || opcode == Opcode::Load) return;
    if (in_doubt_ == InDoubt::Trust && type_of(value).scalar_count > most_scalars) return;

    if (visited_.empty()) visited_.assign(function_.values.size());
    const Scalars news = scalars & scalars_of(value) & ~visited_[value];
    visited_[value] |= news;
    if (news != 0) pending_.emplace_back(value, news);
  }

  void step_back(ValueId value, Scalars scalars) {
    const PointerFlow flow = pointer_flow(module_, function_, value);
    switch (flow.how) {
      case FlowKind::Same:
      case FlowKind::Choice:
        for (const ValueId input : flow.inputs) reach(input, scalars);
        return;
      case FlowKind::Offset:
        if (intrinsic_of(module_, function_, value) == Intrinsic::PtrMask) {
          return step_through_mask(value, scalars);
        }
        return step_through_offset(value, scalars);
      case FlowKind::Lanes:
      case FlowKind::Members:
        if (function_[value].form() == Form::ShuffleVector) {
          return step_through_shuffle(value, scalars);
        }
        // An extract has one input, and an insert has two: the whole and the new member.
        if (flow.inputs.size() == 1) return step_through_extract(value, scalars);
        return step_through_insert(value, scalars);
      case FlowKind::Relocation:
        if (is_derived_relocate(value)) found_.push_back(value);
        return;
      // The result of these is trusted to be a base,
      case FlowKind::Source:
      case FlowKind::CallResult:
      case FlowKind::Base:
      case FlowKind::Converted:
      // and these make no references.
      case FlowKind::None:
      case FlowKind::Masked:
      case FlowKind::Arithmetic:
      case FlowKind::Scrambled: return;
    }
  }

  void step_through_offset(ValueId value, Scalars scalars) {
    const MemoryLocation location = locate(module_, function_, value);
    // What is counted from a constant points at nothing that moves.
    if (location.object.value.is_constant() || location.object.global) return;
    // Offsets that add up to nothing, like 8 and -8, lead back to where they began.
    if (is_tag_offset(format_, location.offset)) {
      const ValueId anchor = location.anchor.value;
      if (location.has_constant_offset() && anchor != value) return reach_object(anchor, scalars);
      if (adds_variable_tag(anchor)) return reach_object(function_.operands(anchor)[0], scalars);
    }
    visited_[value] = all_scalars;
    found_.push_back(value);
  }

  bool adds_variable_tag(ValueId value) const {
    constexpr int deepest = 4;
    return (format_.tag_bits | format_.number_mask) != 0 &&
           function_[value].opcode == Opcode::GetElementPtr &&
           function_[value].element_type == types::i8 && function_.operands(value).size() == 2 &&
           may_be_tag(function_.operands(value)[1], deepest);
  }

  // `%bits & 7` is a tag, and `%i * 8` is none. What comes from elsewhere may be one.
  bool may_be_tag(ValueId offset, int depth) const {
    constexpr std::size_t most_choices = 8;
    if (!offset.is_local()) {
      return is_number(module_, offset) && is_tag_offset(format_, signed_value(module_, offset));
    }
    const Opcode opcode = function_[offset].opcode;
    const PointerFlow flow = pointer_flow(module_, function_, offset);
    if (flow.how == FlowKind::Source) return true;
    if (flow.how == FlowKind::Converted) return format_.number_mask != 0;  // It adds two numbers.
    if (depth == 0 || flow.inputs.size() > most_choices) return false;
    const auto is_tag = [&](ValueId input) { return may_be_tag(input, depth - 1); };
    if (opcode == Opcode::And) return std::ranges::any_of(flow.inputs, is_tag);
    if (opcode == Opcode::Sub) return std::ranges::all_of(function_.operands(offset), is_tag);
    return (flow.how == FlowKind::Choice || function_[offset].form() == Form::Cast) &&
           std::ranges::all_of(flow.inputs, is_tag);
  }

  // A mask is how a tag is taken off. Objects are aligned to 8 bytes, so `(%obj + 3) & -8` is %obj
  // again. In any other case, masking an interior pointer can't be relied on to give its base.
  void step_through_mask(ValueId call, Scalars scalars) {
    constexpr std::uint64_t object_alignment = 8;
    if (in_doubt_ == InDoubt::Trust) return;
    const std::span<const ValueId> arguments = function_.call_operands(call).arguments;
    const MemoryLocation location = locate(module_, function_, arguments[0]);
    const bool removes_tag = location.has_constant_offset() && location.offset < object_alignment &&
                             is_number(module_, arguments[1]) &&
                             (location.offset & module_.constants[arguments[1]].low) == 0;
    reach_object(removes_tag ? location.object.value : arguments[0], scalars);
  }

  // Every lane of a vector of addresses may be counted from the same scalar.
  void reach_object(ValueId object, Scalars scalars) {
    if (!object.is_local()) return;
    reach(object, type_of(object).kind == TypeKind::Vector ? scalars : all_scalars);
  }

  // If the member starts at scalar 2 of the whole, its scalar i is the whole's scalar i + 2.
  void step_through_extract(ValueId extract, Scalars scalars) {
    const std::span<const ValueId> operands = function_.operands(extract);
    if (const std::optional<int> first = first_scalar(operands[0], operands.subspan(1))) {
      reach(operands[0], std::rotl(scalars, *first));
    } else if (in_doubt_ == InDoubt::Suspect) {
      reach(operands[0], all_scalars);
    }
  }

  void step_through_insert(ValueId insert, Scalars scalars) {
    const std::span<const ValueId> operands = function_.operands(insert);
    const ValueId whole = operands[0];
    const ValueId inserted = operands[1];
    const std::optional<int> first = first_scalar(insert, operands.subspan(2));
    if (!first && in_doubt_ == InDoubt::Trust) return;
    reach(inserted, first ? std::rotr(scalars, *first) : all_scalars);

    // The scalars that were overwritten needn't be followed into the old whole. But in a value with
    // more than 64 scalars, their bits stand for others too.
    const bool is_exact = first && type_of(insert).scalar_count <= most_scalars;
    const Scalars overwritten = is_exact ? std::rotl(scalars_of(inserted), *first) : 0;
    reach(whole, scalars & ~overwritten);
  }

  void step_through_shuffle(ValueId shuffle, Scalars scalars) {
    const auto only = [](std::uint64_t lane) { return Scalars{1} << (lane % most_scalars); };
    const std::span<const ValueId> operands = function_.operands(shuffle);
    const Constant& mask = module_.constants[operands[2]];
    if (mask.kind == ConstantKind::Zero) return reach(operands[0], only(0));
    if (mask.kind != ConstantKind::Aggregate) return;

    const std::uint64_t width = type_of(operands[0]).count;
    const std::span<const ValueId> choices = module_.constants.elements(mask);
    for (std::size_t lane = 0; lane < choices.size(); ++lane) {
      if ((scalars & only(lane)) == 0 || !is_number(module_, choices[lane])) continue;
      const std::uint64_t choice = module_.constants[choices[lane]].low;
      reach(operands[choice < width ? 0 : 1], only(choice % width));
    }
  }

  // Whether a relocate says that its pointer is derived, and the address arithmetic agrees.
  bool is_derived_relocate(ValueId relocate) const {
    if (function_[relocate].base_index == function_[relocate].derived_index) return false;
    const RelocatedPair pair = pairs_.of(relocate);
    if (!pair.statepoint) return false;
    const MemoryLocation derived = locate(module_, function_, pair.derived);
    const bool is_tag = derived.has_constant_offset() && is_tag_offset(format_, derived.offset);
    return derived.object.value == pair.base && !is_tag;
  }

  const Type& type_of(ValueId value) const {
    return module_.types[module_.type_of(function_, value)];
  }

  Scalars scalars_of(ValueId value) const {
    const std::uint64_t count = type_of(value).scalar_count;
    return count < most_scalars ? low_mask(count) : all_scalars;
  }

  // The bit of the first scalar of the member that some indices name. Nothing if one is a variable.
  std::optional<int> first_scalar(ValueId whole, std::span<const ValueId> indices) const {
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
    return first % most_scalars;
  }

  const Module& module_;
  const Function& function_;
  const runtime::ValueFormat& format_;
  const InDoubt in_doubt_;
  const RelocatedPairs pairs_;
  Table<ValueId, Scalars> visited_;
  std::vector<std::pair<ValueId, Scalars>> pending_;
  std::vector<ValueId> found_;
};

// ---- An interior pointer that reaches a sink ----

struct Leak {
  ValueId interior;
  ValueId sink;
  std::uint32_t argument = 0;  // If the sink is a call.
};

// Each interior pointer that reaches a sink, with the first sink that it reaches.
template <class MayCollect>
std::vector<Leak> find_leaks(const Module& module, const Function& function,
                             const runtime::ValueFormat& format, MayCollect may_collect) {
  InteriorSearch search(module, function, format, InDoubt::Suspect);
  std::vector<Leak> leaks;
  for (const BlockId block : function.layout) {
    for (const ValueId sink : function.blocks[block].instructions) {
      const std::span<const ValueId> values = handed_on(function, sink, may_collect);
      for (std::uint32_t i = 0; i < values.size(); ++i) {
        for (const ValueId interior : search.search(values[i])) {
          leaks.push_back({interior, sink, i});
        }
      }
    }
  }
  return leaks;
}

// Whether a pointer is computed from a reference that has been through a safepoint as a base. The
// collector has taken that for a finished object.
bool is_from_finished_object(Inspection& inspection, Site pointer) {
  constexpr int longest_chain = 16;
  const FunctionId id = pointer.function;
  const Function& function = inspection.function(id);
  ValueId user = pointer.value;
  for (int length = 0; length < longest_chain && user.is_local(); ++length) {
    const ValueId source = inspection.natures(id).source_of(user);
    if (!source || !source.is_local()) break;
    if (function[source].type == types::reference && function.operands(user)[0] == source &&
        inspection.crossings(id).crossed({user, 0})) {
      const MemoryLocation place = locate(inspection.module(), function, source);
      return place.has_constant_offset() && is_tag_offset(inspection.format, place.offset);
    }
    user = source;
  }
  return false;
}

// An allocator's own arithmetic steps past a header, or on to the next object. Our heap has only
// `rw_alloc` for that.
bool is_in_new_memory(Inspection& inspection, Site pointer) {
  if (inspection.uses_our_heap() || is_from_finished_object(inspection, pointer)) return false;
  const Natures& natures = inspection.natures(pointer.function);
  if (natures.is_allocation_pointer(pointer.value)) return true;
  const Site start{pointer.function, natures.origin(pointer.value)};
  if (!start.value.is_local() || inspection.type_of(start).holds_references) return false;
  return inspection[start].opcode != Opcode::Load ||
         !inspection.type_of(inspection.operand(start, 0)).is_reference();
}

// If the callee is known, points at where it uses the argument after a collection.
void note_later_use(Inspection& inspection, Site call, std::uint32_t argument) {
  constexpr std::size_t longest_search = 64;
  const Module& module = inspection.module();
  const GlobalId callee = direct_callee(module, module.functions[call.function], call.value);
  const FunctionId body = callee ? module.globals[callee].body : FunctionId{};
  if (!body || argument >= module.functions[body].parameter_count) return;
  const Site parameter{body, ValueId{argument}};
  const std::span<const Use> uses = inspection.uses(parameter);
  for (const Use use : uses.first(std::min(uses.size(), longest_search))) {
    const ValueId crossed = inspection.crossings(body).crossed(use);
    if (!crossed) continue;
    return inspection.note(
        {body, use.user},
        fmt::format("it arrives as {}, and is used here after the call to {}",
                    inspection.name(parameter), inspection.callee_name({body, crossed})));
  }
}

}  // namespace

bool may_leak_interior_pointer(const Module& module, const LeafCalls& leaves,
                               const Function& function, const runtime::ValueFormat& format) {
  const auto is_safepoint = [&](ValueId call) { return leaves.is_safepoint(function, call); };
  return !find_leaks(module, function, format, is_safepoint).empty();
}

void warn_of_leaked_interior_pointers(Inspection& inspection, FunctionId id) {
  const auto may_collect = [&](ValueId call) {
    return inspection.may_collect({id, call}) && !inspection.is_transition({id, call});
  };
  for (const Leak& leak :
       find_leaks(inspection.module(), inspection.function(id), inspection.format, may_collect)) {
    const Site interior{id, leak.interior};
    if (!may_move(inspection.nature(interior)) || is_in_new_memory(inspection, interior)) continue;
    const Site sink{id, leak.sink};
    const std::string name = inspection.name({id, leak.interior});
    inspection.warn(Warning::InteriorPointer, inspection[sink].position,
                    fmt::format("the interior pointer {} is {}; from there on it is taken for the "
                                "start of an object",
                                name, describe_sink(inspection, sink)));
    if (inspection[sink].is_call()) note_later_use(inspection, sink, leak.argument);
    const MemoryLocation place =
        locate(inspection.module(), inspection.function(id), leak.interior);
    const bool may_be_tag =
        place.has_constant_offset() && is_tag_offset({.tag_bits = 7}, place.offset);
    const char* fix = may_be_tag
                          ? "if that is a tag or a number, say so with --tag-bits or --numbers"
                          : "hand on the object and the offset instead, and add them where the "
                            "address is needed";
    inspection.note({id, leak.interior}, fmt::format("{} is computed here; {}", name, fix));
  }
}

std::set<ValueId> find_interior_pointers(Inspection& inspection, FunctionId id,
                                         std::span<const ValueId> references) {
  InteriorSearch search(inspection.module(), inspection.function(id), inspection.format,
                        InDoubt::Suspect);
  std::set<ValueId> found;
  for (const ValueId reference : references) {
    if (!search.search(reference).empty()) found.insert(reference);
  }
  return found;
}

// ---- An interior pointer that a hand-written statepoint records as a base ----
//
//     %token = statepoint @f() live(%field)
//     %moved = relocate %token (%field, %field)        ; should be (%obj, %field)
//
// The author may know more than we do, and get from an interior pointer back to its base by
// arithmetic. So arithmetic is doubted only if it starts at a base, and isn't seen to go backward.

namespace {

// Whether a reference is trusted to be a base, or its own relocate says that it is one.
bool is_plainly_base(const Module& module, const Function& function, ValueId value) {
  if (!value.is_local()) return false;
  const FlowKind how = pointer_flow(module, function, value).how;
  if (how == FlowKind::Relocation) {
    return function[value].base_index == function[value].derived_index;
  }
  return how == FlowKind::Source || how == FlowKind::CallResult || how == FlowKind::Base;
}

bool cannot_be_base(const Module& module, const Function& function, ValueId interior,
                    const RelocatedPair& pair) {
  if (function[interior].opcode == Opcode::GcRelocate) return true;
  const MemoryLocation location = locate(module, function, interior);
  const ValueId start = location.object.value;
  if (!is_plainly_base(module, function, start)) return false;
  if (location.has_constant_offset()) return static_cast<std::int64_t>(location.offset) > 0;
  // In `relocate (%p + %n, %p)` the author tells us that %p is derived, so %n must lead backward.
  return start != pair.derived;
}

}  // namespace

void warn_of_interior_bases(const Module& module, const Function& function,
                            const runtime::ValueFormat& format, Diagnostics& warnings) {
  InteriorSearch search(module, function, format, InDoubt::Trust);
  const RelocatedPairs pairs(function);
  const auto name = [&](ValueId value) { return source_name(module, function, value); };
  const auto is_relocate = [&](ValueId value) {
    return function[value].opcode == Opcode::GcRelocate;
  };
  for (const ValueId relocate : find_instructions(function, is_relocate)) {
    const RelocatedPair pair = pairs.of(relocate);
    for (const ValueId interior : search.search(pair.base)) {
      if (!cannot_be_base(module, function, interior, pair)) continue;
      const std::string through =
          pair.base == interior ? "" : fmt::format(" (through {})", name(pair.base));
      warnings.push_back(
          {Severity::Warning, function[relocate].position,
           fmt::format("the statepoint that calls {} records the interior pointer {}{} "
                       "as a base; the collector will take it for the start of an object",
                       name(function.operands(pair.statepoint)[0]), name(interior), through),
           Warning::InteriorPointer});
      warnings.push_back(
          {Severity::Note, function[interior].position,
           fmt::format("{} is computed here; list its object in \"gc-live\" too, and "
                       "give that as the base, the gc.relocate's first index",
                       name(interior))});
    }
  }
}

// ---- An interior pointer that is made as an integer ----
//
//     %bits = ptrtoint ptr addrspace(1) %obj to i64
//     %sum = add i64 %bits, 16
//     %field = inttoptr i64 %sum to ptr addrspace(1)
//
// The search for bases stops at the cast, so %field is its own base even within its function. That
// does no harm until the collector gets to see it: at a safepoint that it is live across, or
// anywhere after it has reached a sink.

namespace {

// Whether a cast makes a reference of an object's address plus a constant that is more than a tag.
// A negative constant may be the way back from an interior pointer.
bool is_interior_cast(Inspection& inspection, Site cast) {
  constexpr int longest_sum = 8;
  const Module& module = inspection.module();
  if (inspection[cast].opcode != Opcode::IntToPtr || inspection[cast].type != types::reference) {
    return false;
  }
  std::uint64_t offset = 0;
  Site term = inspection.operand(cast, 0);
  for (int length = 0; length < longest_sum && term.value.is_local(); ++length) {
    const Opcode opcode = inspection[term].opcode;
    if (opcode == Opcode::PtrToInt) {
      const Site object = inspection.operand(term, 0);
      if (inspection.type_of(object).is_reference() && static_cast<std::int64_t>(offset) > 0 &&
          !is_tag_offset(inspection.format, offset)) {
        if (is_in_new_memory(inspection, object)) return false;
        const Nature nature = inspection.nature(object);
        return nature == Nature::Object || (nature == Nature::Unknown && !inspection.has_numbers());
      }
    }
    if (opcode != Opcode::Add && opcode != Opcode::Sub) break;
    const ValueId step = inspection.operand(term, 1).value;
    if (!is_number(module, step)) break;
    const std::uint64_t size = signed_value(module, step);
    offset += opcode == Opcode::Add ? size : -size;
    term = inspection.operand(term, 0);
  }
  return false;
}

// An address in the frame is no object either. Our collector leaves it alone, but few others do.
bool is_frame_cast(const Inspection& inspection, Site cast) {
  if (inspection[cast].opcode != Opcode::AddrSpaceCast ||
      inspection[cast].type != types::reference) {
    return false;
  }
  const Function& function = inspection.function(cast.function);
  const ValueId start =
      locate(inspection.module(), function, function.operands(cast.value)[0]).object.value;
  return start.is_local() && function[start].opcode == Opcode::Alloca;
}

void report_frame_cast(Inspection& inspection, Site cast, Site call) {
  inspection.warn(
      Warning::StackReference, inspection[cast].position,
      fmt::format("{} is an address in the frame, cast to a reference and live across the "
                  "call to {}; the collector is given it as a root, and must leave it alone",
                  inspection.name(cast), inspection.callee_name(call)));
}

// `crossed` is the safepoint that the cast's result is live across; or absent, if `user` is a sink.
void report_interior_cast(Inspection& inspection, Site cast, Site user, ValueId crossed) {
  const std::string name = inspection.name(cast);
  const Site call{cast.function, crossed};
  const std::string how = crossed ? "live across the call to " + inspection.callee_name(call)
                                  : describe_sink(inspection, user);
  inspection.warn(Warning::InteriorPointer, inspection[cast].position,
                  fmt::format("the interior pointer {} is made from an integer, and is {}; it is "
                              "taken for the start of an object",
                              name, how));
  if (crossed) inspection.note_collection(call);
  const char* fix = crossed ? "compute it with getelementptr, so that its base is known"
                            : "hand on the object and the offset instead";
  inspection.note(user, fmt::format("{} is used here; {}", name, fix));
}

// Follows the cast's result forward, to the first use that shows it to the collector.
void follow_false_base(Inspection& inspection, Site cast, Table<ValueId, bool>& is_visited) {
  const FunctionId id = cast.function;
  const Function& function = inspection.function(id);
  const auto may_collect = [&](ValueId call) { return inspection.may_collect({id, call}); };
  std::vector<ValueId> holders{cast.value};
  for (std::size_t done = 0; done < holders.size(); ++done) {
    for (const Use use : inspection.uses({id, holders[done]})) {
      const ValueId crossed = inspection.crossings(id).crossed(use);
      const std::span<const ValueId> handed = handed_on(function, use.user, may_collect);
      if (is_frame_cast(inspection, cast)) {
        if (crossed) return report_frame_cast(inspection, cast, {id, crossed});
      } else if (crossed || std::ranges::find(handed, holders[done]) != handed.end()) {
        return report_interior_cast(inspection, cast, {id, use.user}, crossed);
      }
      if (is_visited[use.user] || !inspection.type_of({id, use.user}).holds_references ||
          !pointer_flow(inspection.module(), function, use.user).carries(use.operand)) {
        continue;
      }
      is_visited[use.user] = true;
      holders.push_back(use.user);
    }
  }
}

}  // namespace

void warn_of_casts_to_false_bases(Inspection& inspection, FunctionId id) {
  const Function& function = inspection.function(id);
  const auto is_false_base = [&](ValueId value) {
    return is_interior_cast(inspection, {id, value}) || is_frame_cast(inspection, {id, value});
  };
  Table<ValueId, bool> is_visited(function.values.size());
  for (const ValueId cast : find_instructions(function, is_false_base)) {
    follow_false_base(inspection, {id, cast}, is_visited);
  }
}

}  // namespace rootwalk::passes
