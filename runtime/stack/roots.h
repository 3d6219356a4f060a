// Updating all the roots, for any collector that can move one object.
//
// Our collector and a program's own (own_heap/) differ in how they move an object. They share the
// rest, which is here: finding each frame's roots, handing them to the step `update_roots`, and
// telling of it in events.
//
// A function with `gc "shadow-stack"` has no records. Its code links an *entry* into a list as it
// starts, and keeps its roots there:
//
//     llvm_gc_root_chain --> | next | map | root 0 | root 1 |      in the frame of @f
//                               '--> | next | map | root 0 |       in the frame of @main
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "runtime/events.h"
#include "runtime/format/global_roots.h"
#include "runtime/report/report.h"
#include "runtime/stack/walk.h"
#include "runtime/steps/update_roots.h"

namespace rootwalk::runtime {

// A root that is one word, and that no record lists.
struct LoneRoot {
  Address* slot = nullptr;
  RootKind kind = RootKind::Global;
  std::uint32_t index = 0;  // These three are as in a Root.
  Address holder = 0;
  ThreadNumber thread = 0;
};

class RootWalk final : StackWalk {
 public:
  // Numbers the collection and announces it. `move` is given each base that is neither null nor a
  // number, with its tag on.
  void begin(CollectionBegan collection, steps::MoveObject move);
  void visit_stack(Registers& registers, ThreadStack& stack);  // And the shadow stack's part in it.
  void end_stacks();                                           // Visits the rest of that.
  void visit(std::span<const LoneRoot> roots);
  // Those of the globals that the compiler listed whose values are wanted.
  void visit_listed_globals(bool (*is_wanted)(Address value));
  // The same for any such list. Its addresses count from the model's `holder`.
  void visit_runs(std::span<const global_roots::Run> runs, LoneRoot model,
                  bool (*is_wanted)(Address value));
  CollectionEnded end(const Space& to);

  std::uint64_t number() const { return collections_; }
  const Calls& calls() const { return calls_; }  // Those found on the stack so far.

  // For a report from within `move`: the first root that has this base, and the frame.
  std::optional<Root> root_with_base(Address base) const;
  CodePoint frame() const { return site_ ? site_->point : CodePoint{}; }

 private:
  void visit(const steps::Frame& frame, std::span<const steps::RootPair> pairs) override;
  void visit_with_care(const steps::Frame& frame, CallSite& site);
  void note_call(CallSite& site);
  void find_shadow_entries(Address stack_pointer, ThreadStack& stack);
  void visit_shadow_entries(Address end);
  void update_pairs();
  void update_pairs_with_care();
  Root read_root(std::size_t index) const;

  std::uint64_t collections_ = 0;
  CollectionBegan collection_;
  CollectionEnded totals_;
  steps::MoveObject move_ = nullptr;
  steps::UpdateRoots update_roots_ = nullptr;
  bool is_watched_ = false;
  // False in the usual collection: of our heap, with no events, numbers or shadow stack.
  bool needs_care_ = false;
  Calls calls_;

  // The roots being updated: the lone ones if there are any, and else those of the site's record.
  const CallSite* site_ = nullptr;
  Address frame_end_ = 0;  // Known only if needs_care_.
  std::span<const LoneRoot> lone_roots_;
  std::span<const steps::RootPair> pairs_;
  std::vector<steps::RootPair> lone_pairs_;
  std::vector<steps::RootPair> movable_;
  std::unordered_set<const Address*> updated_;  // Slots that may be listed again.

  std::size_t heads_seen_ = 0;
  std::vector<Address> entries_;  // Yet to be visited, from the highest address down.
  std::vector<Address> strays_;   // Those below the stack.
  std::vector<LoneRoot> shadow_roots_;
};

}  // namespace rootwalk::runtime
