#include "passes/safety/hidden_references.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "passes/basics/library_functions.h"
#include "passes/safety/hidden_address.h"
#include "passes/safety/hidden_memory.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// An integer narrower than this can't hold even a compressed address.
constexpr std::uint32_t narrowest_address = 32;

using ContextId = Id<struct ContextTag>;

// A value that may hold a hidden address.
struct Holder {
  Site site;
  Trace trace;
  ContextId context;  // Absent unless the address came into the function as an argument.
};

// A function being given a current address, or a stale one, as one parameter. Its body is followed
// once for all the calls that do that, and what it returns goes back only to them.
struct Context {
  std::vector<Holder> calls;  // Each with the trace of its argument.
  std::optional<Trace> current_result;
  std::optional<Trace> stale_result;
};

// The calls of each function, by its FunctionId.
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

// What happens at run time if the address has gone stale. A program that loads or stores through it
// is stopped, so a warning will do. Nothing would stop one that only computes with it.
enum class Outcome : std::uint8_t { Faults, GoesUnnoticed };

void report(Inspection& inspection, const Trace& trace, Site user, std::string_view how,
            Outcome outcome) {
  const Opcode opcode = inspection[trace.hider].opcode;
  const std::string reference = inspection.name(inspection.operand(trace.hider, 0));
  std::string disguise;
  std::string fix;
  if (opcode == Opcode::Store) {
    disguise = "in the stack slot " + inspection.name(inspection.operand(trace.hider, 1));
    fix = "give the alloca a type that shows the reference, in a function marked `gc`";
  } else {
    disguise = opcode == Opcode::PtrToInt ? "as the integer " : "as the plain pointer ";
    disguise += inspection.name(trace.hider);
    fix = fmt::format("keep {} itself across the call, and convert it afterwards", reference);
  }
  inspection.warn(inspection[trace.hider].position,
                  fmt::format("{} is carried across the call to {} {}, which the collector does "
                              "not update",
                              reference, inspection.callee_name(trace.safepoint), disguise),
                  outcome == Outcome::Faults ? Severity::Warning : Severity::Error);
  inspection.note_collection(trace.safepoint);
  inspection.note(user, fmt::format("the old address is {} here; {}", how, fix));
}

// Follows all the hidden addresses at once, with a worklist of the values that may hold one.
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
      // The difference of two addresses is only an offset.
      for (const Holder& difference : std::exchange(subtractions_, {})) {
        if (!is_address(inspection_.operand(difference.site, 1))) reach(difference);
      }
    } while (!pending_.empty() || read_memory());
    return std::move(restorers_);
  }

 private:
  HiddenMemory& memory() { return memory_ ? *memory_ : memory_.emplace(inspection_, callers_); }

  // Returns whether any load or copy has something new to read.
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

  // Whether a value is a pointer made an integer, or has been found to hold a hidden address.
  bool is_address(Site site) const {
    if (!site.value.is_local()) return false;
    const auto next = visited_.lower_bound({site, false, ContextId{0}});
    return inspection_[site].opcode == Opcode::PtrToInt ||
           (next != visited_.end() && std::get<Site>(*next) == site);
  }

  // Whether an operand is a reference that was made an integer since the last safepoint.
  bool is_current_address(Site user, std::uint32_t operand) {
    const Site cast = inspection_.operand(user, operand);
    return cast.value.is_local() && inspection_[cast].opcode == Opcode::PtrToInt &&
           inspection_.type_of(inspection_.operand(cast, 0)).holds_references &&
           !inspection_.crossings(user.function).crossed({user.value, operand});
  }

  // Puts a holder on the worklist, unless the address ends there or has been there before.
  void reach(Holder holder) {
    const TypeId scalar = module_.types.lane_type(inspection_[holder.site].type);
    const Type& type = module_.types[scalar];
    if (type.is_reference()) {
      restorers_.insert(holder.site);
      return check_use(holder.trace, holder.site, "made a reference again");
    }
    if (type.kind == TypeKind::Integer && type.bits < narrowest_address) return;
    if (type.bits != 0) holder.trace.carrier = scalar;
    if (visited_.emplace(holder.site, holder.trace.is_stale(), holder.context).second) {
      pending_.push_back(holder);
    }
  }

  // Takes the address to each use of its holder. It goes stale if a safepoint lies on the way.
  void spread(const Holder& from) {
    const FunctionId id = from.site.function;
    const Crossings& crossings = inspection_.crossings(id);
    for (const Use use : inspection_.uses(from.site)) {
      if (!crossings.at(use)) continue;
      Holder to{{id, use.user}, from.trace, from.context};
      if (!to.trace.is_stale()) to.trace.safepoint = {id, crossings.crossed(use)};
      follow(to, use.operand);
    }
  }

  void follow(const Holder& user, std::uint32_t operand) {
    const Value& value = inspection_[user.site];
    if (value.is_call()) return follow_call(user, operand);
    if (value.opcode == Opcode::Return) return follow_return(user);
    if (value.opcode == Opcode::Load) return check_use(user.trace, user.site, "read through");
    if (value.opcode == Opcode::Store) {
      if (operand == 0) return memory().write(user.site, user.trace);
      return check_use(user.trace, user.site, "written through");
    }
    if (value.opcode == Opcode::Sub && is_current_address(user.site, 1 - operand)) {
      check_use(user.trace, user.site, "measured against a new one", Outcome::GoesUnnoticed);
    }
    const Function& function = module_.functions[user.site.function];
    if (!carries_address(module_, function, {user.site.value, operand})) return;
    if (value.opcode == Opcode::Sub) return subtractions_.push_back(user);
    // Members are not told apart, except that the address must come out with the type it went in.
    const bool is_other_member = value.opcode == Opcode::ExtractValue &&
                                 !module_.types[value.type].is_aggregate() &&
                                 module_.types.lane_type(value.type) != user.trace.carrier;
    if (!is_other_member) reach(user);
  }

  void follow_call(Holder call, std::uint32_t operand) {
    const Function& function = module_.functions[call.site.function];
    if (operand == 0) return check_use(call.trace, call.site, "called");
    if (operand > function.call(call.site.value).argument_count) return;
    const std::uint32_t argument = operand - 1;

    // The callee gets a copy, made before it can collect, and never sees the address.
    const AttributeList& attributes =
        module_.attribute_lists[function.call(call.site.value).attributes];
    if (attributes.parameter(argument).has(Attribute::ByVal)) {
      return check_use(call.trace, call.site, "read through");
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
    const GlobalId callee = direct_callee(module_, function, call.site.value);
    if (callee &&
        find_library_function(module_, module_.globals[callee]) == LibraryUse::SystemCall) {
      return check_use(call.trace, call.site, "given to the kernel", Outcome::GoesUnnoticed);
    }
    check_use(call.trace, call.site, "passed on as a pointer");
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
      ContextId& context = context_ids_[{parameter, call.trace.is_stale()}];
      if (!context) context = contexts_.add({});
      contexts_[context].calls.push_back(call);
      reach({parameter, call.trace, context});
      if (const auto& result = contexts_[context].current_result) return_to(call, *result);
      if (const auto& result = contexts_[context].stale_result) return_to(call, *result);
    }
    return are_all_known;
  }

  void follow_return(const Holder& exit) {
    // An address that was hidden in this function, or loaded there, may go to any caller.
    if (!exit.context) {
      if (!returned_.emplace(exit.site.function, exit.trace.is_stale()).second) return;
      for (const Site call : callers_[exit.site.function.index]) reach({call, exit.trace});
      return;
    }
    Context& context = contexts_[exit.context];
    std::optional<Trace>& result =
        exit.trace.is_stale() ? context.stale_result : context.current_result;
    if (result) return;
    result = exit.trace;
    for (const Holder& call : context.calls) return_to(call, exit.trace);
  }

  void return_to(Holder call, const Trace& result) {
    if (!call.trace.is_stale()) call.trace.safepoint = result.safepoint;
    call.trace.carrier = result.carrier;
    reach(call);
  }

  // `user` treats what it is given as an address, as `how` says. That is fine while it is current.
  void check_use(const Trace& trace, Site user, std::string_view how,
                 Outcome outcome = Outcome::Faults) {
    if (trace.is_stale() && reported_.emplace(trace.hider, outcome).second) {
      report(inspection_, trace, user, how, outcome);
    }
  }

  Inspection& inspection_;
  const Module& module_;
  const Groups<Site> callers_;
  std::optional<HiddenMemory> memory_;  // Made when an address is first stored.

  std::vector<Holder> pending_;
  std::vector<Holder> subtractions_;

  // A current address and a stale one are followed separately. Each bool says whether it is stale.
  std::set<std::tuple<Site, bool, ContextId>> visited_;
  std::set<std::pair<FunctionId, bool>> returned_;
  std::map<std::pair<Site, bool>, ContextId> context_ids_;
  Table<ContextId, Context> contexts_;

  std::set<std::pair<Site, Outcome>> reported_;  // The hiders that have had their message.
  std::set<Site> restorers_;                     // The answer.
};

}  // namespace

std::set<Site> warn_of_hidden_references(Inspection& inspection, std::span<const Site> hiders) {
  if (hiders.empty()) return {};
  return Tracker(inspection).run(hiders);
}

}  // namespace rootwalk::passes
