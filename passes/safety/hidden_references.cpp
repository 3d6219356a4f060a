#include "passes/safety/hidden_references.h"

#include <fmt/core.h>

#include <array>

#include "passes/basics/memory_location.h"
#include "passes/safety/hidden_memory.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

using EntryId = Id<struct EntryTag>;

// A value that may hold a hidden address.
struct Holder {
  Site site;
  Trace trace;
  EntryId entry;  // If the address came in as an argument, it goes back only to those who gave it.
};

// What is known of a function that is given a current, or a stale, address as one parameter.
struct Entry {
  std::vector<Holder> calls;                    // Each with the trace of its argument.
  std::array<std::optional<Trace>, 2> results;  // Current and stale.
};

// Whether an address in this operand can be recovered from the result.
bool carries_address(const Module& module, const Function& function, Use use) {
  const std::span<const ValueId> operands = function.operands(use.user);
  switch (function[use.user].opcode) {
    case Opcode::And: {  // A small mask leaves only a tag, or an index into a table.
      const ValueId mask = operands[1 - use.operand];
      return !is_number(module, mask) || signed_value(module, mask) < 0 ||
             signed_value(module, mask) > UINT32_MAX;
    }
    case Opcode::Sub:
    case Opcode::Shl:
    case Opcode::LShr:
    case Opcode::AShr:
    case Opcode::ExtractElement:
    case Opcode::ExtractValue: return use.operand == 0;
    case Opcode::GetElementPtr: return use.operand == 0 || is_number(module, operands[0]);
    case Opcode::Select: return use.operand != 0;
    case Opcode::InsertElement: return use.operand != 2;
    case Opcode::Add:
    case Opcode::Or:
    case Opcode::Xor:
    case Opcode::Trunc:
    case Opcode::ZExt:
    case Opcode::SExt:
    case Opcode::PtrToInt:
    case Opcode::IntToPtr:
    case Opcode::BitCast:
    case Opcode::AddrSpaceCast:
    case Opcode::Freeze:
    case Opcode::Phi:
    case Opcode::ShuffleVector:
    case Opcode::InsertValue:
    case Opcode::GcResult: return true;
    default: return false;
  }
}

Groups<Site> find_callers(const Module& module, const CallGraph& graph) {
  std::vector<Groups<Site>::Entry> entries;
  for (const CallSite& call : graph.sites) {
    for (const GlobalId target : graph.targets[call.targets]) {
      const FunctionId body = module.globals[target].body;
      if (body) entries.emplace_back(body.index, call.site);
    }
  }
  return {module.functions.size(), entries};
}

class Tracker {
 public:
  explicit Tracker(Inspection& inspection)
      : inspection_(inspection),
        module_(inspection.module()),
        callers_(find_callers(module_, inspection.call_graph())) {}

  std::set<Site> run(std::span<const Site> hiders) {
    for (const Site hider : hiders) {
      if (inspection_[hider].opcode != Opcode::Store) {
        reach({hider, {hider}});
      } else if (inspection_.may_collect_in(hider.function)) {
        memory().write(hider, {hider, {}, types::reference});
      }
    }
    // Subtractions and loads wait, as each is judged better the more is known about other values.
    do {
      while (!pending_.empty()) {
        for (const Holder& holder : std::exchange(pending_, {})) spread(holder);
      }
      for (const Holder& difference : std::exchange(subtractions_, {})) {
        if (!is_address(inspection_.operand(difference.site, 1))) reach(difference);
      }
    } while (!pending_.empty() || read_memory());
    return std::move(restorers_);
  }

 private:
  HiddenMemory& memory() { return memory_ ? *memory_ : memory_.emplace(inspection_, callers_); }

  bool read_memory() {
    if (!memory_) return false;
    const std::vector<HiddenMemory::Read> reads = memory_->take_reads();
    for (const auto& [reader, trace] : reads) {
      if (inspection_[reader].is_call()) {
        memory_->write(reader, trace);
      } else {
        reach({reader, trace});
      }
    }
    return !reads.empty();
  }

  bool is_address(Site site) const {
    if (!site.value.is_local()) return false;
    const auto next = visited_.lower_bound({site, false, EntryId{0}});
    return inspection_[site].opcode == Opcode::PtrToInt ||
           (next != visited_.end() && std::get<Site>(*next) == site);
  }

  bool is_current_address(Site user, std::uint32_t operand) {
    const Site cast = inspection_.operand(user, operand);
    return cast.value.is_local() && inspection_[cast].opcode == Opcode::PtrToInt &&
           inspection_.type_of(inspection_.operand(cast, 0)).holds_references &&
           !inspection_.epochs(user.function).crossed({user.value, operand});
  }

  void reach(Holder holder) {
    const TypeId scalar = module_.types.lane_type(inspection_[holder.site].type);
    const Type& type = module_.types[scalar];
    if (type.is_reference()) {
      restorers_.insert(holder.site);
      return report(holder.trace, holder.site, "made a reference again");
    }
    if (type.kind == TypeKind::Integer && type.bits < 32) return;
    if (type.bits != 0) holder.trace.carrier = scalar;
    if (visited_.emplace(holder.site, holder.trace.is_stale(), holder.entry).second) {
      pending_.push_back(holder);
    }
  }

  void spread(const Holder& from) {
    const FunctionId id = from.site.function;
    const Epochs& epochs = inspection_.epochs(id);
    for (const Use use : inspection_.uses(from.site)) {
      if (!epochs.at(use)) continue;
      Holder to{{id, use.user}, from.trace, from.entry};
      if (!to.trace.is_stale()) to.trace.safepoint = {id, epochs.crossed(use)};
      follow(to, use.operand);
    }
  }

  void follow(const Holder& user, std::uint32_t operand) {
    const Value& value = inspection_[user.site];
    if (value.is_call()) return follow_call(user, operand);
    if (value.opcode == Opcode::Return) return follow_return(user);
    if (value.opcode == Opcode::Load) return report(user.trace, user.site, "read through");
    if (value.opcode == Opcode::Store) {
      if (operand == 0) return memory().write(user.site, user.trace);
      return report(user.trace, user.site, "written through");
    }
    if (value.opcode == Opcode::Sub && is_current_address(user.site, 1 - operand)) {
      report(user.trace, user.site, "measured against a new one");
    }
    const Function& function = module_.functions[user.site.function];
    if (!carries_address(module_, function, {user.site.value, operand})) return;
    if (value.opcode == Opcode::Sub) return subtractions_.push_back(user);
    const bool is_other_member = value.opcode == Opcode::ExtractValue &&
                                 !module_.types[value.type].is_aggregate() &&
                                 module_.types.lane_type(value.type) != user.trace.carrier;
    if (!is_other_member) reach(user);
  }

  void follow_call(Holder call, std::uint32_t operand) {
    const Function& function = module_.functions[call.site.function];
    if (operand == 0) return report(call.trace, call.site, "called");
    if (operand > function.call(call.site.value).argument_count) return;
    const std::uint32_t argument = operand - 1;

    // The callee gets a copy, made before it can collect, and never sees the address.
    const AttributeList& attributes =
        module_.attribute_lists[function.call(call.site.value).attributes];
    if (attributes.parameter(argument).has(Attribute::ByVal)) {
      return report(call.trace, call.site, "read through");
    }

    const Summary summary = inspection_.summaries().of_call(function, call.site.value);
    if (summary.reaches_result(argument) && inspection_[call.site].type != types::void_type) {
      reach(call);
    }
    if (summary.ignores_memory || enter_callees(call, argument)) return;

    // Code that we can't see is taken to use a pointer for as long as it runs.
    if (module_.types[call.trace.carrier].kind != TypeKind::Pointer) return;
    if (!call.trace.is_stale() && inspection_.may_collect(call.site)) {
      call.trace.safepoint = call.site;
    }
    report(call.trace, call.site, "passed on as a pointer");
  }

  // Returns whether every callee's body is known.
  bool enter_callees(const Holder& call, std::uint32_t argument) {
    const CallSite* site = inspection_.call_site(call.site);
    if (site == nullptr) return false;
    bool are_all_known = !site->has_unknown_target;
    for (const GlobalId target : inspection_.call_graph().targets[site->targets]) {
      const FunctionId body = module_.globals[target].body;
      if (!body || argument >= module_.functions[body].parameter_count) {
        are_all_known = false;
        continue;
      }
      const Site parameter{body, ValueId{argument}};
      EntryId& entry = entry_ids_[{parameter, call.trace.is_stale()}];
      if (!entry) entry = entries_.add({});
      entries_[entry].calls.push_back(call);
      reach({parameter, call.trace, entry});
      for (const std::optional<Trace>& result : entries_[entry].results) {
        if (result) return_to(call, *result);
      }
    }
    return are_all_known;
  }

  void follow_return(const Holder& exit) {
    if (!exit.entry) {
      if (!returned_.emplace(exit.site.function, exit.trace.is_stale()).second) return;
      for (const Site call : callers_[exit.site.function.index]) reach({call, exit.trace});
      return;
    }
    Entry& entry = entries_[exit.entry];
    std::optional<Trace>& result = entry.results[exit.trace.is_stale() ? 1 : 0];
    if (result) return;
    result = exit.trace;
    for (const Holder& call : entry.calls) return_to(call, exit.trace);
  }

  void return_to(Holder call, const Trace& result) {
    if (!call.trace.is_stale()) call.trace.safepoint = result.safepoint;
    call.trace.carrier = result.carrier;
    reach(call);
  }

  // Does nothing while the address is current.
  void report(const Trace& trace, Site user, std::string_view how) {
    if (!trace.is_stale() || !reported_.insert(trace.hider).second) return;
    const bool is_stored = inspection_[trace.hider].opcode == Opcode::Store;
    const std::string reference = inspection_.name(inspection_.operand(trace.hider, 0));
    const std::string disguise =
        is_stored
            ? fmt::format("in the stack slot {}",
                          inspection_.name(inspection_.operand(trace.hider, 1)))
            : fmt::format(
                  "as the {} {}",
                  inspection_[trace.hider].opcode == Opcode::PtrToInt ? "integer" : "plain pointer",
                  inspection_.name(trace.hider));
    inspection_.warn(inspection_[trace.hider].position,
                     fmt::format("{} is carried across the call to {} {}, which the collector does "
                                 "not update",
                                 reference, inspection_.callee_name(trace.safepoint), disguise));
    inspection_.note_collection(trace.safepoint);
    const std::string fix =
        is_stored
            ? "give the alloca a type that shows the reference, in a function marked `gc`"
            : fmt::format("keep {} itself across the call, and convert it afterwards", reference);
    inspection_.note(user, fmt::format("the old address is {} here; {}", how, fix));
  }

  Inspection& inspection_;
  const Module& module_;
  const Groups<Site> callers_;  // By FunctionId.
  std::optional<HiddenMemory> memory_;

  std::vector<Holder> pending_;
  std::vector<Holder> subtractions_;
  std::set<std::tuple<Site, bool, EntryId>> visited_;  // Each bool says whether it is stale.
  std::set<std::pair<FunctionId, bool>> returned_;
  std::map<std::pair<Site, bool>, EntryId> entry_ids_;
  Table<EntryId, Entry> entries_;
  std::set<Site> reported_;
  std::set<Site> restorers_;
};

}  // namespace

bool hides_reference(const Module& module, const Function& function, ValueId instruction) {
  const Opcode opcode = function[instruction].opcode;
  if (opcode != Opcode::PtrToInt && opcode != Opcode::AddrSpaceCast && opcode != Opcode::Store) {
    return false;
  }
  const std::span<const ValueId> operands = function.operands(instruction);
  if (!operands[0].is_local() || !module.types[function[operands[0]].type].holds_references) {
    return false;
  }
  if (opcode != Opcode::Store) return true;
  return module.type_of(function, operands[1]) != types::reference &&
         is_unrooted_slot(module, function, locate(module, function, operands[1]).object.value);
}

std::set<Site> warn_of_hidden_references(Inspection& inspection, std::span<const Site> hiders) {
  if (hiders.empty()) return {};
  return Tracker(inspection).run(hiders);
}

}  // namespace rootwalk::passes
