// The warning about references that cross a safepoint in disguise.
//
//     %bits = ptrtoint ptr addrspace(1) %obj to i64      ; hidden, and still current
//     %sum = add i64 %bits, 8
//     call void @rw_collect()                            ; now stale
//     %raw = inttoptr i64 %sum to ptr
//     %byte = load i8, ptr %raw                          ; the fault
//
// An object's address is *hidden* while it is an integer or a plain pointer, or lies in an alloca
// that is no root. Hiding an address is harmless in itself, and so is a hidden address that has
// gone stale: hashes and differences are made that way. The fault is to use a stale one as an
// address again. So each is followed forward, through arithmetic, calls and memory
// (hidden_memory.h), to see whether that happens.
//
// What is followed may be no address at all, but a tagged integer (natures.h) or a plain number
// from the heap. The less sure we are, the plainer the use must be: see `is_fault`.
#include <fmt/core.h>

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "ir/pointer_flow.h"
#include "passes/basics/queries.h"
#include "passes/safety/hidden_memory.h"
#include "passes/safety/warnings.h"

namespace rootwalk::passes {

using namespace ir;

namespace {

// An integer narrower than this can't hold even a compressed address.
constexpr std::uint32_t narrowest_address = 32;

// Bits 32 to 46 of a word are the *telling* ones: a mask that clears them all leaves no address.
// The bits above are where a language may keep a tag, and the low half alone is a tag or an index.
constexpr int address_width = 47;
constexpr std::int64_t telling_bits = (std::int64_t{1} << address_width) - (std::int64_t{1} << 32);

// Whether an address in this operand can be had back from the result.
bool carries_address(const Module& module, const Function& function, Use use) {
  const std::span<const ValueId> operands = function.operands(use.user);
  const PointerFlow flow = pointer_flow(module, function, use.user);
  // `getelementptr i8, ptr null, i64 %bits` is an `inttoptr` in disguise.
  if (flow.how == FlowKind::Offset && is_number(module, flow.inputs[0])) return true;
  if (!flow.carries(use.operand) || flow.how == FlowKind::Scrambled) return false;

  // `and i64 %bits, 7` and `lshr i64 %bits, 48` leave only a tag.
  const Opcode opcode = function[use.user].opcode;
  if (opcode != Opcode::And && opcode != Opcode::LShr && opcode != Opcode::AShr) return true;
  const ValueId other = operands[1 - use.operand];
  if (!is_number(module, other)) return true;
  return opcode == Opcode::And ? (signed_value(module, other) & telling_bits) != 0
                               : signed_value(module, other) < address_width;
}

// What an address has become in the result of an instruction that carries it.
Alteration altered(const Inspection& inspection, Site user, const Trace& trace) {
  const Module& module = inspection.module();
  const Function& function = inspection.function(user.function);
  const FlowKind how = pointer_flow(module, function, user.value).how;
  const Opcode opcode = inspection[user].opcode;
  if (how != FlowKind::Arithmetic && how != FlowKind::Masked) return trace.alteration;
  if (trace.alteration == Alteration::Index) return Alteration::Index;
  if (!trace.is_intact()) return opcode == Opcode::Shl ? Alteration::Encoded : trace.alteration;

  const ValueId last = function.operands(user.value).back();
  if (opcode == Opcode::Add || opcode == Opcode::Sub) return Alteration::Offset;
  if (!is_number(module, last))
    return opcode == Opcode::And ? Alteration::Offset : Alteration::Encoded;
  const std::uint64_t constant = signed_value(module, last);
  if (opcode == Opcode::And) return trace.alteration;
  if (opcode == Opcode::Or && (constant & ~(inspection.format.tag_bits | 7)) == 0) {
    return trace.alteration;
  }
  // A card has 128 bytes or more. But a shift by 8 is also how a tagged character is unpacked.
  const std::uint64_t least = trace.nature == Nature::Object ? 7 : 9;
  const bool is_card = (opcode == Opcode::LShr || opcode == Opcode::AShr) && constant >= least &&
                       constant < narrowest_address;
  return is_card ? Alteration::Card : Alteration::Encoded;
}

// How an address is used, and whether that is a fault once it is stale.
enum class Sink : std::uint8_t { Follows, Writes, MakesReference, Keeps, Measures };

bool is_fault(Inspection& inspection, const Trace& trace, Site user, Sink sink) {
  if (!trace.is_stale() || trace.nature == Nature::Number) return false;
  if (trace.alteration == Alteration::Index) return sink == Sink::Writes;
  const bool is_object = trace.nature == Nature::Object;
  const bool is_unaltered = trace.alteration == Alteration::None;
  switch (sink) {
    case Sink::Follows: return is_object || (!trace.is_guess() && trace.is_intact());
    case Sink::Writes:
      return is_object || (!trace.is_guess() && trace.alteration != Alteration::Encoded);
    case Sink::MakesReference: {
      const Nature made = inspection.natures(user.function).of(user.value);
      if (made == Nature::Number || inspection.uses(user).empty()) return false;
      return is_object || is_unaltered || (made == Nature::Object && trace.is_intact());
    }
    case Sink::Keeps: return is_unaltered && !trace.is_guess();
    case Sink::Measures: return is_object;
  }
  return false;
}

using ContextId = Id<struct ContextTag>;

// A value that may hold a hidden address.
struct Holder {
  Site site;
  Trace trace;
  ContextId context;  // Absent unless the address came into the function as an argument.
};

//     %same  = call i64 @identity(i64 %bits)
//     %other = call i64 @identity(i64 %count)
//
// The address must come back out as %same, and not as %other. So a *context* stands for "@identity
// is given a current address as parameter 0", and there is another for a stale one. The body is
// followed once for each context, and what it returns goes only to the calls in that context.
struct Context {
  std::vector<Holder> calls;  // Each with the trace of its argument.
  std::optional<Trace> current_result;
  std::optional<Trace> stale_result;
};

// What happens at run time if the address has gone stale. A program that loads or stores through it
// is stopped, so a warning will do. Nothing would stop one that only computes with it, or that
// gives it to the kernel, unless a probe (probes.cpp) can be made to load through it first.
enum class Outcome : std::uint8_t { Faults, GoesUnnoticed };

// What a message says of the place where an address was hidden.
struct Wording {
  std::string subject;   // "%obj"
  std::string disguise;  // "as the integer %bits"
  std::string fix;
};

Wording describe_disguise(const Inspection& inspection, const Trace& trace) {
  const Site hider = trace.hider;
  const auto name = [&](Site value) {
    return inspection.type_of(value).holds_references ? inspection.name_at(value, hider.value)
                                                      : inspection.name(value);
  };
  const auto operand = [&](std::size_t index) { return name(inspection.operand(hider, index)); };
  const std::string form =
      inspection.type_of(hider).kind == TypeKind::Pointer ? "plain pointer" : "integer";
  const std::string as_itself = form == "integer" ? "as an integer" : "as a plain pointer";
  const char* slot_fix =
      "give the alloca a type that shows the reference, in a function marked `gc`";
  switch (trace.disguise) {
    case Disguise::Cast:
      return {operand(0), fmt::format("as the {} {}", form, inspection.name(hider)),
              fmt::format("keep {} itself across the call, and convert it afterwards", operand(0))};
    case Disguise::Store: {
      const Site address = inspection.address_of(hider);
      const std::string stored = name(inspection.stored_by(hider));
      if (inspection.type_of(address).is_reference()) {
        return {stored, "in the raw data at " + name(address),
                "count that field among the references that rw_alloc is told of"};
      }
      const Function& function = inspection.function(hider.function);
      const ValueId start = locate(inspection.module(), function, address.value).object.value;
      if (is_unrooted_alloca(inspection.module(), function, start)) {
        return {stored, "in the stack slot " + name(address), slot_fix};
      }
      return {stored, "in the memory at " + name(address), "give that place to rw_add_root"};
    }
    case Disguise::Load:
      return {fmt::format("{}, loaded from {},", inspection.name(hider), operand(0)), as_itself,
              "load it as `ptr addrspace(1)`"};
    case Disguise::Copy:
      return {"a reference copied from " + operand(2), "in the stack slot " + operand(1), slot_fix};
    case Disguise::Fresh:
      return {fmt::format("the new object {}", inspection.name(hider)), as_itself,
              "make it a reference before the call, and use only that afterwards"};
    case Disguise::Foreign:
      return {inspection.name(hider),
              fmt::format("in address space {}", inspection.type_of(hider).address_space),
              inspection.function(hider.function).uses_shadow_stack()
                  ? "keep it in a slot that llvm.gcroot names, and load it again"
                  : "only a `ptr addrspace(1)` is relocated"};
  }
  return {};
}

void report(Inspection& inspection, const Trace& trace, Site user, std::string_view how,
            Outcome outcome) {
  const Wording wording = describe_disguise(inspection, trace);
  const Position position = inspection[trace.hider].position;
  std::string text =
      fmt::format("{} is carried across the call to {} {}, which the collector does not update",
                  wording.subject, inspection.callee_name(trace.safepoint), wording.disguise);
  if (outcome == Outcome::GoesUnnoticed) {
    inspection.refuse(position, std::move(text));
  } else {
    const bool is_foreign = trace.disguise == Disguise::Foreign &&
                            !inspection.function(trace.hider.function).uses_shadow_stack();
    inspection.warn(is_foreign ? Warning::AddressSpace : Warning::HiddenReference, position,
                    std::move(text));
  }
  inspection.note_collection(trace.safepoint);
  inspection.note(user, fmt::format("the old address is {} here; {}", how, wording.fix));
}

// Once `setvbuf` has an address, any later collection leaves it stale, wherever that happens.
void report_kept(Inspection& inspection, const Trace& trace, Site call) {
  const Wording wording = describe_disguise(inspection, trace);
  inspection.refuse(inspection[trace.hider].position,
                    fmt::format("{} is given to {} {}, which the collector does not update",
                                wording.subject, inspection.callee_name(call), wording.disguise));
  inspection.note(call,
                  "the library keeps the address after this call; give it memory from malloc");
}

// A transition pins what its arguments point into, and nothing beyond.
void report_unpinned(Inspection& inspection, const Trace& trace, Site call) {
  inspection.refuse(
      inspection[trace.hider].position,
      fmt::format("unsupported: the address of {} is inside a struct that is given "
                  "to {}, and another thread may move the object meanwhile",
                  describe_disguise(inspection, trace).subject, inspection.callee_name(call)));
  inspection.note(call,
                  "only the arguments of a call that can block are pinned; pass the address "
                  "itself, or use memory from malloc");
}

// The addresses that have come to one operand of a subtraction or a comparison.
struct Arrivals {
  bool has_current = false;
  std::optional<Trace> stale;
};

// Follows all the hidden addresses at once, with a worklist of the values that may hold one.
class Tracker {
 public:
  Tracker(Inspection& inspection, HiddenMemory& memory)
      : inspection_(inspection), module_(inspection.module()), memory_(memory) {}

  void run(std::span<const Trace> traces) {
    for (const Trace& trace : traces) {
      if (trace.disguise == Disguise::Store || trace.disguise == Disguise::Copy) {
        memory_.write(trace.hider, trace);
      } else {
        reach({trace.hider, trace});
      }
    }
    // Subtractions and loads wait until the worklist is empty. To judge `%a - %b` we must know
    // whether %b is an address too, and to judge a load, which stores come before it.
    do {
      while (!pending_.empty()) {
        for (const Holder& holder : std::exchange(pending_, {})) spread(holder);
      }
      // The difference of two addresses is only an offset.
      for (const Holder& difference : std::exchange(subtractions_, {})) {
        if (!is_address(inspection_.operand(difference.site, 1))) reach(difference);
      }
    } while (!pending_.empty() || read_memory());
    check_pairs();
  }

 private:
  // Takes the addresses that were stored to the loads and copies that may read them. Returns
  // whether there were any.
  bool read_memory() {
    const std::vector<HiddenMemory::Read> reads = memory_.take_reads();
    for (auto [reader, trace] : reads) {
      if (!inspection_[reader].is_call()) {
        // Of a whole object that was copied, this may be a word that is no reference.
        if (trace.disguise == Disguise::Copy) trace.nature = Nature::Unknown;
        reach({reader, trace});
      } else if (inspection_.kernel_use(reader).depth != 0 && inspection_.is_transition(reader)) {
        if (trace.nature == Nature::Object &&
            reported_.emplace(trace.hider, Outcome::GoesUnnoticed).second) {
          report_unpinned(inspection_, trace, reader);
        }
      } else if (inspection_.kernel_use(reader).depth != 0) {
        // The address is inside a struct, where no probe can reach it.
        check_use(trace, reader, Sink::Follows, "given to the kernel", Outcome::GoesUnnoticed);
      } else {
        follow_write({reader, trace});
      }
    }
    return !reads.empty();
  }

  // Where the collector looks, a current address is safe whatever its type, and a stale one is not.
  void follow_write(Holder writer) {
    Trace& trace = writer.trace;
    if (trace.alteration == Alteration::Index) return;
    const bool is_traced = memory_.is_traced(writer.site);
    if (!is_traced) memory_.write(writer.site, trace);
    if (!trace.is_stale() || (!is_traced && trace.disguise != Disguise::Foreign)) return;
    if (trace.is_guess() && !inspection_[writer.site].is_call() &&
        memory_.holds_objects(writer.site)) {
      trace.nature = Nature::Object;
    }
    check_use(trace, writer.site, Sink::Keeps, "stored");
  }

  // Whether a value is a pointer made an integer, or has been found to hold a hidden address.
  bool is_address(Site site) const {
    if (!site.value.is_local()) return false;
    return info(inspection_[site].opcode).makes_pointer_an_integer() || addresses_.contains(site);
  }

  // Puts a holder on the worklist, unless the address ends there or has been there before.
  void reach(Holder holder) {
    const TypeId scalar = module_.types.lane_type(inspection_[holder.site].type);
    const Type& type = module_.types[scalar];
    if (type.is_reference()) {
      return check_use(holder.trace, holder.site, Sink::MakesReference, "made a reference again");
    }
    if (type.kind == TypeKind::Integer && type.bits < narrowest_address) return;
    if (type.bits != 0) holder.trace.carrier = scalar;
    if (!holder.trace.is_guess()) {
      addresses_.insert(holder.site);
    } else if (!holder.trace.is_intact() || type.is_floating()) {
      return;
    }
    if (visited_.emplace(holder.site, holder.trace.kind(), holder.context).second) {
      pending_.push_back(holder);
    }
  }

  // Takes the address to each use of its holder. It goes stale if a safepoint lies on the way.
  void spread(const Holder& from) {
    const FunctionId id = from.site.function;
    const Crossings& crossings = inspection_.crossings_of(from.site);
    for (const Use use : inspection_.uses(from.site)) {
      if (!crossings.at(use)) continue;
      const BlockId block = inspection_[{id, use.user}].block;
      if (inspection_.natures(id).is_number_in(from.site.value, block)) continue;
      Holder to{{id, use.user}, from.trace, from.context};
      if (!to.trace.is_stale()) to.trace.safepoint = {id, crossings.crossed(use)};
      follow(to, use.operand);
    }
  }

  // The address is this operand of `user`.
  void follow(Holder user, std::uint32_t operand) {
    const Value& value = inspection_[user.site];
    const Function& function = module_.functions[user.site.function];
    // An intrinsic that computes its result from its arguments is treated like an instruction.
    if (value.is_call() && pointer_flow(module_, function, user.site.value).inputs.empty()) {
      return follow_call(user, operand);
    }
    if (value.opcode == Opcode::Return) return follow_return(user);
    if (value.opcode == Opcode::Load)
      return check_use(user.trace, user.site, Sink::Follows, "read through");
    const bool is_index = user.trace.alteration == Alteration::Index;
    const bool is_card = is_index || user.trace.alteration == Alteration::Card;
    if (stores(value.opcode)) {
      if (&function.operands(user.site.value)[operand] ==
          &stored_value(function, user.site.value)) {
        return follow_write(user);
      }
      if (value.opcode == Opcode::CmpXchg && operand == 1) {
        if (!is_fault(inspection_, user.trace, user.site, Sink::Measures)) return;
        return check_use(user.trace, user.site, Sink::Measures, "compared with a newer one",
                         probe(user.trace, user.site, operand));
      }
      return check_use(user.trace, user.site, Sink::Writes,
                       is_card ? "used to mark a card" : "written through");
    }
    if ((value.opcode == Opcode::Sub || value.opcode == Opcode::ICmp) && !is_index &&
        !user.trace.is_guess()) {
      Arrivals& arrivals = pairs_[user.site][operand];
      if (!user.trace.is_stale()) arrivals.has_current = true;
      const bool is_best = !arrivals.stale || (user.trace.nature == Nature::Object &&
                                               arrivals.stale->nature != Nature::Object);
      if (user.trace.is_stale() && is_best) arrivals.stale = user.trace;
    }
    if (carries_address(module_, function, {user.site.value, operand})) {
      user.trace.alteration = altered(inspection_, user.site, user.trace);
    } else if (is_card && (value.opcode == Opcode::GetElementPtr || value.opcode == Opcode::And)) {
      user.trace.alteration = Alteration::Index;
    } else {
      return;
    }
    if (value.opcode == Opcode::Sub) return subtractions_.push_back(user);
    // The members of a struct are not told apart, except by type: an address that went in as an i64
    // doesn't come out as the i1 beside it.
    const bool is_other_member = value.opcode == Opcode::ExtractValue &&
                                 !module_.types[value.type].is_aggregate() &&
                                 module_.types.lane_type(value.type) != user.trace.carrier;
    if (!is_other_member) reach(user);
  }

  void follow_call(Holder call, std::uint32_t operand) {
    const Function& function = module_.functions[call.site.function];
    if (operand == 0) return check_use(call.trace, call.site, Sink::Follows, "called");
    if (operand > function.call(call.site.value).argument_count) return;
    const std::uint32_t argument = operand - 1;

    // With `byval`, what the pointer points to is copied before the callee can collect, and the
    // callee never sees the address.
    const AttributeList& attributes =
        module_.attribute_lists[function.call(call.site.value).attributes];
    if (attributes.parameter(argument).has(Attribute::ByVal)) {
      return check_use(call.trace, call.site, Sink::Follows, "read through");
    }

    const Summary summary = inspection_.summary(call.site);
    if (summary.reaches_result(argument) && inspection_[call.site].type != types::void_type) {
      reach(call);
    }
    if (summary.ignores_memory || enter_callees(call, argument)) return;

    // Code that we can't see is taken to use a pointer for as long as it runs.
    const KernelUse kernel = inspection_.kernel_use(call.site);
    const bool is_transition = inspection_.is_transition(call.site);
    const bool is_pointer = module_.types[call.trace.carrier].kind == TypeKind::Pointer;
    if (call.trace.is_guess() || call.trace.alteration == Alteration::Index) return;
    // Most calls that block go to the kernel, and `syscall` takes an address as an integer too.
    if (is_transition && call.trace.is_stale() && (is_pointer || kernel.depth != 0)) {
      probe(call.trace, call.site, operand);
    }
    if (!is_pointer) return;
    if (kernel.keeps_pointer &&
        reported_.emplace(call.trace.hider, Outcome::GoesUnnoticed).second) {
      report_kept(inspection_, call.trace, call.site);
    }
    if (kernel.depth != 0 && call.trace.is_stale()) {
      return check_use(call.trace, call.site, Sink::Follows, "given to the kernel",
                       probe(call.trace, call.site, operand));
    }
    // Where all pointers into the heap are like this one, the callee has its own way to keep it.
    const bool is_usual =
        call.trace.disguise != Disguise::Cast && call.trace.disguise != Disguise::Store;
    if (!call.trace.is_stale() && !is_usual && !is_transition &&
        inspection_.may_collect(call.site)) {
      call.trace.safepoint = call.site;
    }
    check_use(call.trace, call.site, Sink::Follows, "passed on as a pointer");
  }

  // Follows an argument into each function that the call may go to. Returns whether those are all.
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
      ContextId& context = context_ids_[{parameter, call.trace.kind()}];
      if (!context) context = contexts_.add({});
      contexts_[context].calls.push_back(call);
      reach({parameter, call.trace, context});
      if (const auto& result = contexts_[context].current_result) return_to(call, *result);
      if (const auto& result = contexts_[context].stale_result) return_to(call, *result);
    }
    return are_all_known;
  }

  void follow_return(const Holder& exit) {
    if (exit.trace.disguise == Disguise::Foreign) {
      check_use(exit.trace, exit.site, Sink::Keeps, "returned");
    }
    // An address that was hidden in this function, or loaded there, may go to any caller.
    if (!exit.context) {
      if (!returned_.emplace(exit.site.function, exit.trace.kind()).second) return;
      for (const Site call : inspection_.callers(exit.site.function)) reach({call, exit.trace});
      return;
    }
    Context& context = contexts_[exit.context];
    std::optional<Trace>& result =
        exit.trace.is_stale() ? context.stale_result : context.current_result;
    if (result) return;
    result = exit.trace;
    for (const Holder& call : context.calls) return_to(call, exit.trace);
  }

  // The call's result holds the address, which is stale if it was on the way in or on the way out.
  void return_to(Holder call, const Trace& result) {
    if (!call.trace.is_stale()) call.trace.safepoint = result.safepoint;
    call.trace.carrier = result.carrier;
    call.trace.alteration = result.alteration;
    reach(call);
  }

  // Two addresses may be subtracted or compared only if no collection came between their casts.
  // That is plainly not so if one side may be old and the other is always new, which gets a
  // message. If both may be old, nothing need be wrong: in `p < end`, in a loop that collects, both
  // are new on the first trip and both old on the others. That is left to the probe.
  void check_pairs() {
    for (const auto& [user, sides] : pairs_) {
      const bool is_comparison = inspection_[user].opcode == Opcode::ICmp;
      for (std::uint32_t i = 0; i < sides.size(); ++i) {
        const std::optional<Trace>& old = sides[i].stale;
        const Arrivals& other = sides[1 - i];
        if (!old || (is_comparison && asks_whether_it_moved(*old, user))) continue;
        // The probe knows a declared number by its tag, but not once that may have been changed.
        const bool may_be_number =
            inspection_.format.number_mask != 0 && old->nature != Nature::Object;
        if (may_be_number && old->alteration != Alteration::None) continue;
        if (other.stale) {
          probe(*old, user, i);
        } else if (other.has_current) {
          check_use(*old, user, Sink::Measures,
                    is_comparison ? "compared with a newer one" : "measured against a newer one",
                    probe(*old, user, i));
        }
      }
    }
  }

  // `before != (uintptr_t)obj` is how a program sees that an object has moved, and it gets the
  // true answer.
  bool asks_whether_it_moved(const Trace& trace, Site comparison) const {
    const Predicate predicate = inspection_[comparison].predicate;
    return (predicate == Predicate::Eq || predicate == Predicate::Ne) &&
           info(inspection_[trace.hider].opcode).makes_pointer_an_integer();
  }

  // For a use of a stale address that reads nothing through it: adds a probe, if one will do.
  Outcome probe(const Trace& trace, Site user, std::uint32_t operand) {
    const TypeId type = inspection_[inspection_.operand(user, operand)].type;
    if (!trace.is_intact() || !can_be_probed(type)) return Outcome::GoesUnnoticed;
    inspection_.probes.emplace(user, operand);
    return Outcome::Faults;
  }

  // `user` treats what it is given as an address, as `how` says. That is fine while it is current.
  void check_use(const Trace& trace, Site user, Sink sink, std::string_view how,
                 Outcome outcome = Outcome::Faults) {
    if (is_fault(inspection_, trace, user, sink) &&
        reported_.emplace(trace.hider, outcome).second) {
      report(inspection_, trace, user, how, outcome);
    }
  }

  Inspection& inspection_;
  const Module& module_;
  HiddenMemory& memory_;

  std::vector<Holder> pending_;
  std::vector<Holder> subtractions_;
  std::map<Site, std::array<Arrivals, 2>> pairs_;  // By subtraction or comparison.

  std::set<Site> addresses_;  // The holders, but for those of guesses.
  std::set<std::tuple<Site, Trace::Kind, ContextId>> visited_;
  std::set<std::pair<FunctionId, Trace::Kind>> returned_;
  std::map<std::pair<Site, Trace::Kind>, ContextId> context_ids_;
  Table<ContextId, Context> contexts_;

  std::set<std::pair<Site, Outcome>> reported_;  // The hiders that have had their message.
};

}  // namespace

void warn_of_hidden_references(Inspection& inspection, std::span<const FunctionId> functions) {
  HiddenMemory memory(inspection);
  Tracker(inspection, memory).run(find_hidden_addresses(inspection, memory, functions));
}

}  // namespace rootwalk::passes
