// Finding the references that the rewrite can't see, or can't keep valid.
//
//     %bits = ptrtoint ptr addrspace(1) %obj to i64
//     call void @rw_collect()
//     %back = inttoptr i64 %bits to ptr addrspace(1)     ; where the object used to be
//
// This is valid IR, and the rewrite does nothing for it. The rewrite rests on three assumptions,
// and each file of warnings is about one of them failing:
//
//   hidden_references.cpp   An object's address is always in a value of a reference type.
//   unprotected_calls.cpp   Every call that may collect becomes a statepoint that relocates those.
//   false_bases.cpp         Whatever is passed in, returned or loaded is the start of an object.
//
// for_llvm.cpp has the further assumptions that LLVM makes.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "ir/diagnostic.h"
#include "ir/module.h"
#include "ir/variables.h"
#include "passes/calls/call_graph.h"
#include "passes/safety/natures.h"
#include "passes/safety/stale_uses.h"

namespace rootwalk::passes {

// Takes verified IR, before the rewrite and after any polls are placed (a poll is a safepoint too).
// Where the use of a stale address would not fault, it adds a probe that does (probes.cpp), and
// throws if it can't.
void warn_about_stale_references(ir::Module& module, Diagnostics& warnings,
                                 const runtime::ValueFormat& format = {});

// For `rootwalk check`. It takes the same IR, and looks at every function, where the compiler looks
// only at those that a quick scan suspects. What the compiler would refuse is among the messages.
void check_references(const ir::Module& module, Diagnostics& messages,
                      const runtime::ValueFormat& format);

// For `check --for=llvm`: what rootwalk compiles correctly and LLVM does not. The first takes the
// module before any polls are placed, and returns whether they can be.
bool check_polls_for_llvm(const ir::Module& module, Diagnostics& warnings, bool wants_polls);
void check_for_llvm(const ir::Module& module, Diagnostics& warnings,
                    const runtime::ValueFormat& format);

// Puts messages in the order of the source. Each keeps its notes with it.
void sort_by_position(Diagnostics& messages);

// The pass `verify-safepoints`. Throws one Error that lists every use of a reference after a
// statepoint that did not relocate it. Only statepoints count, so it belongs after the rewrite.
void verify_safepoints(const ir::Module& module);

// ---- What the warnings share, once a quick scan has found code that might deserve one ----
//
//     store ptr addrspace(1) %field, ptr %local
//     %again = load ptr addrspace(1), ptr %local
//     ret ptr addrspace(1) %again
//
// A front end that doesn't optimize passes every value through an alloca like this. So the warnings
// look at a copy of the module in which such allocas are promoted to SSA values, and there the code
// above is just `ret %field`. Each analysis of the copy is made when it is first asked for.

// The operands to probe: each is an instruction, and the number of one of its operands.
using Probes = std::set<std::pair<Site, std::uint32_t>>;

enum class Locals : std::uint8_t { Promoted, AsWritten };

class Inspection {
 public:
  Inspection(const ir::Module& input, Diagnostics& warnings, const runtime::ValueFormat& format,
             Locals locals = Locals::Promoted);

  const runtime::ValueFormat format;

  // The whole module.
  bool has_numbers();  // Whether its language keeps numbers in references.
  bool uses_our_heap() const { return uses_our_heap_; }
  const ir::Module& module() const { return calls_.module; }
  const LeafCalls& leaves() const { return calls_.leaves; }
  const PointsTo& points_to() const { return calls_.points_to(); }
  const CallGraph& call_graph();
  std::span<const Site> callers(ir::FunctionId function);

  // One function. Its safepoints, for the warnings, are only the calls that may really collect.
  const ir::Function& function(ir::FunctionId id) const { return module().functions[id]; }
  std::span<const ir::ValueId> collecting_calls(ir::FunctionId id) { return facts(id).collecting; }
  const Crossings& crossings(ir::FunctionId id);
  // For one value. A transition that is handed an object's address pins the object, and so leaves
  // that address good.
  const Crossings& crossings_of(Site address);
  const Natures& natures(ir::FunctionId id);

  // One value.
  const ir::Value& operator[](Site site) const { return function(site.function)[site.value]; }
  Site operand(Site site, std::size_t index) const {
    return {site.function, function(site.function).operands(site.value)[index]};
  }
  // Of a load, a store or an exchange. For a call that copies memory, the destination.
  Site address_of(Site access) const {
    if ((*this)[access].is_call()) return operand(access, 1);
    return {access.function, accessed_address(function(access.function), access.value)};
  }
  Site stored_by(Site store) const {
    return {store.function, stored_value(function(store.function), store.value)};
  }
  const ir::Type& type_of(Site site) const {
    return module().types[module().type_of(function(site.function), site.value)];
  }
  std::span<const Use> uses(Site value);
  std::string name(Site site) const;
  // With debug information, by the variables that hold it at an instruction of its function.
  std::string name_at(Site site, ir::ValueId instruction) const;
  Nature nature(Site site);  // By its function, its callers and what it may point to.
  // Whether it is the result of `rw_alloc`. Takes any value.
  bool is_allocation(Site site) const;

  // One call. The first three take any instruction, and give null or false for one that is no call.
  const CallSite* call_site(Site site) { return facts(site.function).call_sites[site.value]; }
  bool may_collect(Site site) { return call_site(site) != nullptr && call_site(site)->may_collect; }
  bool is_transition(Site site) const;  // One that the runtime will see, and pin objects for.
  Summary summary(Site call) const {
    return calls_.summaries.of_call(function(call.function), call.value);
  }
  KernelUse kernel_use(Site call) const {
    return passes::kernel_use(module(),
                              direct_callee(module(), function(call.function), call.value));
  }
  std::string callee_name(Site call) const { return name(operand(call, 0)); }

  // Messages. A note belongs to the warning before it.
  void warn(Warning warning, Position position, std::string text) {
    warnings_.push_back({Severity::Warning, position, std::move(text), warning});
  }
  void refuse(Position position, std::string text) {
    warnings_.push_back({Severity::Error, position, std::move(text)});
  }
  void note(Site site, std::string text) {
    warnings_.push_back({Severity::Note, (*this)[site].position, std::move(text)});
  }
  // Points at a call, and says by which chain of calls it may collect.
  void note_collection(Site call);

  Probes probes;  // Instructions have the same ids in the copy as in the input.

 private:
  struct FunctionFacts {
    Table<ir::ValueId, const CallSite*> call_sites;
    std::vector<ir::ValueId> collecting;
    std::optional<Crossings> crossings;
    std::vector<ir::ValueId> transitions;
    std::optional<std::map<ir::ValueId, std::set<ir::ValueId>>> pins;  // Those, by what they pin.
    std::map<ir::ValueId, Crossings> pinned_crossings;
    std::optional<Natures> natures;
    std::optional<Groups<Use>> uses;
  };

  FunctionFacts& facts(ir::FunctionId id);
  bool is_given_only_numbers(Site site);

  const std::unique_ptr<const ir::Module> copy_;  // Null if there is nothing to promote.
  const CallFacts calls_;
  Diagnostics& warnings_;
  mutable std::map<ir::FunctionId, ir::Variables> variables_;
  bool uses_our_heap_ = false;
  const bool starts_threads_;
  std::optional<bool> has_numbers_;
  std::optional<CallGraph> call_graph_;
  std::optional<Groups<Site>> callers_;                // By function.
  std::vector<std::unique_ptr<FunctionFacts>> facts_;  // By function; null until needed.
};

// The rest is the warnings themselves, by file, with the tests that the quick scan makes.

// ---- hidden_references.cpp and disguises.cpp ----

// Whether an instruction casts to or from a reference, or keeps one in an alloca that the collector
// doesn't look at.
bool hides_reference(const ir::Module& module, const ir::Function& function,
                     ir::ValueId instruction);
// Follows the addresses that these functions hide.
void warn_of_hidden_references(Inspection& inspection, std::span<const ir::FunctionId> functions);

// ---- for_llvm_memory.cpp ----

void warn_of_memory_for_llvm(Inspection& inspection);

// ---- probes.cpp ----

bool can_be_probed(ir::TypeId type);
void insert_probes(ir::Module& module, const Probes& probes, const runtime::ValueFormat& format);

// ---- unprotected_calls.cpp ----

void warn_of_unrelocated_uses(const ir::Module& module, const ir::Function& function,
                              const runtime::ValueFormat& format, Diagnostics& warnings);
void warn_of_missing_strategy(Inspection& inspection, ir::FunctionId id);
void warn_of_false_leaves(Inspection& inspection);
void warn_of_second_returns(Inspection& inspection, ir::FunctionId id);

// ---- false_bases.cpp ----

// Whether an interior pointer may be stored, returned or passed to a safepoint. The quick scan has
// no call graph, so this assumes that every safepoint collects.
bool may_leak_interior_pointer(const ir::Module& module, const LeafCalls& leaves,
                               const ir::Function& function, const runtime::ValueFormat& format);
void warn_of_leaked_interior_pointers(Inspection& inspection, ir::FunctionId id);
void warn_of_interior_bases(const ir::Module& module, const ir::Function& function,
                            const runtime::ValueFormat& format, Diagnostics& warnings);
void warn_of_casts_to_false_bases(Inspection& inspection, ir::FunctionId id);

// Those of the references that may be interior pointers. Of several that are so because of the same
// getelementptr, only the first is given.
std::set<ir::ValueId> find_interior_pointers(Inspection& inspection, ir::FunctionId id,
                                             std::span<const ir::ValueId> references);

}  // namespace rootwalk::passes
