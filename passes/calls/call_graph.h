// Who may call whom, and which of those calls may end in a collection.
//
//     define void @main() {                   define void @grow() {
//       call void @grow()                       %new = call ptr addrspace(1) @rw_alloc(...)
//       %code = load ptr, ptr @operation        ret void
//       call void %code()                     }
//
// First each call gets its *targets*: the function that it names, or for a call through a pointer
// like %code, the functions that the points-to analysis finds. Then each function is judged by
// itself: @rw_alloc runs the collector, and @grow does nothing of the kind. Last, the step in
// passes/steps/may_collect.h goes from callees to callers, and finds that @grow and @main may
// collect too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/module.h"
#include "passes/basics/leaf_calls.h"
#include "passes/basics/queries.h"
#include "passes/calls/summaries.h"
#include "passes/steps/may_collect.h"

namespace rootwalk::passes {

// ---- Which objects each value may point to ----
//
// An *object* is a global, or everything that one alloca or one allocating call makes. Each value
// has a set of the objects that it may point to. points_to.cpp explains how the sets are found.

using ObjectId = Id<struct ObjectTag>;
using SetId = Id<struct SetTag>;

// All the code and memory that we can't see. An object *escapes* when such code can reach it.
inline constexpr ObjectId unknown_object{0};

// A set that would grow beyond this lets its further members escape, and takes `unknown_object` in
// their place. That keeps the solver's time linear.
inline constexpr std::size_t largest_points_to_set = 32;

// What an object is: a global, or else an alloca or call. `unknown_object` is neither.
struct ObjectOrigin {
  ir::GlobalId global;
  Site site;
};

// The solution.
struct PointsTo {
  const Table<ObjectId, ObjectOrigin>& objects() const { return origins; }
  // What a value may point to, and what the pointers inside an object may.
  std::span<const ObjectId> targets(Site value) const { return sets[set_of(value)]; }
  std::span<const ObjectId> contents(ObjectId object) const { return sets[content_sets[object]]; }
  bool has_escaped(ObjectId object) const { return escaped[object]; }

  SetId set_of(Site site) const {
    const SetId first = site.value.is_local() ? first_value[site.function] : first_constant;
    return {first.index + (site.value.index & ~ir::ValueId::constant_bit)};
  }

  Table<SetId, std::vector<ObjectId>> sets;
  SetId first_constant;                      // The constants have consecutive sets,
  Table<ir::FunctionId, SetId> first_value;  // and so have the values of each function.
  Table<ObjectId, ObjectOrigin> origins;
  Table<ObjectId, SetId> content_sets;
  Table<ObjectId, bool> escaped;
};

// Ask `CallFacts`, below, which calls this at most once and shares the result.
PointsTo find_points_to(const ir::Module& module, const Summaries& summaries);

// Whether the linker may put another definition in place of this one.
bool is_replaceable(const ir::Global& global);

// ---- The call graph ----

// What the analyses of one module share. It is good until a pass changes the module.
class CallFacts {
 public:
  explicit CallFacts(const ir::Module& module)
      : module(module), leaves(module), summaries(module) {}

  // The constraints are solved here and nowhere else: once, and only if somebody asks.
  const PointsTo& points_to() const {
    if (!points_to_) points_to_ = find_points_to(module, summaries);
    return *points_to_;
  }

  const ir::Module& module;
  const LeafCalls leaves;
  const Summaries summaries;

 private:
  mutable std::optional<PointsTo> points_to_;
};

// A call of anything but an intrinsic that never collects.
struct CallSite {
  Site site;
  CallKind kind = CallKind::External;
  Range targets;                    // In CallGraph::targets.
  bool has_unknown_target = false;  // It may go elsewhere too.
  // A *pinned* call stays a statepoint whatever it calls, because the runtime wants its record or
  // will redirect it. It is a statepoint already, or has a bundle or a statepoint attribute.
  bool is_pinned = false;
  bool may_collect = false;
};

// Why a function may collect.
enum class CollectReason : std::uint8_t {
  Never,
  Calls,          // It calls a function that may collect.
  Collector,      // It is one of the runtime's ways into the collector.
  Declared,       // Its body is not here.
  Replaceable,    // The linker may choose another body.
  Polls,          // `place-safepoints` gives it a poll.
  UnknownTarget,  // It makes a call that could go anywhere.
  PinnedCall,     // It makes a call that `is_pinned`.
};

struct CollectVerdict {
  CollectReason reason = CollectReason::Never;
  ir::ValueId call;   // For Calls, UnknownTarget and PinnedCall: the call that is to blame.
  ir::GlobalId next;  // For Calls: the callee that starts a shortest chain to a collection.
  // For Calls: how many calls that chain has, and the function that makes the last of them. That is
  // absent if a wrong step has sent the chain round in a circle.
  std::uint32_t length = 0;
  ir::GlobalId last_caller;

  // A chain of more calls than this is shown without its middle.
  static constexpr std::uint32_t longest_whole_chain = 8;
  bool has_long_chain() const { return last_caller && length > longest_whole_chain; }
};

struct CallGraph {
  std::vector<CallSite> sites;  // By function, in layout order.
  Table<ir::FunctionId, Range> sites_of;
  Pool<ir::GlobalId> targets;
  // If @f is marked "gc-leaf-function" and yet allocates, its verdict tells the truth: it collects.
  // The calls of @f believe the mark, so their `may_collect` is false.
  Table<ir::GlobalId, CollectVerdict> verdicts;

  std::span<const CallSite> calls_in(ir::FunctionId function) const {
    return std::span(sites).subspan(sites_of[function].first, sites_of[function].count);
  }
};

struct CallGraphOptions {
  bool has_polls = false;  // `place-safepoints` has run, or will run later.
  steps::FindCollecting find_collecting = steps::find_collecting;
  // Assume that `fputs` and its like don't collect, unless this very module gives the library a
  // callback, and that `send` and `writev` are the library's. An optimization can't be so bold. A
  // warning must, or it would be about nearly every call.
  bool trusts_library = false;
};

CallGraph build_call_graph(const CallFacts& facts, const CallGraphOptions& options = {});

// "@f calls @g, which calls @rw_alloc, which runs the collector". Of a long chain it gives the
// first call and the last, and counts the functions between. The rest is then the path of @g.
std::string describe_path(const ir::Module& module, const CallGraph& graph, ir::GlobalId function);

}  // namespace rootwalk::passes
