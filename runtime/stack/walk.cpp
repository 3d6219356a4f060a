#include "runtime/stack/walk.h"

#include <array>
#include <deque>
#include <span>
#include <utility>

#include "runtime/code/modules.h"
#include "runtime/format/dwarf.h"
#include "runtime/format/statepoint.h"
#include "runtime/object.h"
#include "runtime/process.h"
#include "runtime/report/report.h"

rootwalk::runtime::Address rootwalk_stack_base = UINT64_MAX;

namespace rootwalk::runtime {

// This is null in a program that links only the root walk.
[[gnu::weak]] void start_runtime(Options chosen);  // NOLINT(readability-redundant-declaration)

namespace {

// ---- From a return address to the roots of its frame ----

using stack_map::Location;
using stack_map::LocationKind;

// Constants and the addresses of stack cells never move, and have no slot to rewrite.
bool has_slot(const Location& location) {
  return location.kind == LocationKind::Register || location.kind == LocationKind::Indirect;
}

// The collector can rewrite whole words, in the registers that a stack walk keeps track of or in
// the memory that they lead to.
bool can_be_updated(const Location& location) {
  if (location.kind == LocationKind::Register) {
    return dwarf::is_callee_saved(location.dwarf_register) && location.size == word_size;
  }
  return dwarf::survives_call(location.dwarf_register) && location.size % word_size == 0;
}

// The location of one word of a vector. A scalar is the same in every lane, as when one base is
// paired with a vector of derived pointers.
Location lane_of(const CodePoint& call, Location location, std::uint32_t lane) {
  if (!can_be_updated(location)) {
    stop(StopStatus::Misuse,
         formatted("the record of %s has a %d-byte root in %s, which the collector cannot update",
                   name_function(call).c_str(), location.size,
                   to_string(*call.table, location).c_str()));
  }
  if (lane < location.size / word_size) location.offset += lane * word_size;
  location.size = word_size;
  return location;
}

void list_roots(CallSite& site) {
  const CodePoint& call = site.point;
  const stack_map::Statepoint statepoint = *as_statepoint(*call.table, *call.record);
  const std::span<const Location> locations = locations_of(*call.table, *call.record);
  for (std::uint32_t i = 0; i < locations.size(); ++i) {
    const stack_map::Role role = statepoint.role(i);
    if (role == stack_map::Role::Base && has_slot(locations[i])) {
      // If only the base has a slot, it is a pair by itself.
      const std::uint32_t derived = has_slot(locations[i + 1]) ? i + 1 : i;
      for (std::uint32_t lane = 0; lane * word_size < locations[derived].size; ++lane) {
        site.roots.push_back(
            {lane_of(call, locations[i], lane), lane_of(call, locations[derived], lane)});
        site.identities.push_back({RootKind::Pair, i, derived, lane});
      }
    } else if (role == stack_map::Role::Cell) {
      // The location gives the cell's address; the root is what is stored there.
      Location contents = locations[i];
      contents.kind = LocationKind::Indirect;
      contents.size = word_size;
      contents = lane_of(call, contents, 0);
      site.roots.push_back({contents, contents});
      site.identities.push_back({RootKind::Cell, i, i});
    }
  }
}

// The walk takes a frame's rsp to be where its callee's frame ends. That fails if the callee is
// `tailcc`, and has made a tail call with more or fewer stack arguments than it was given. But rbp
// is still right, so in a frame that has a frame pointer, [rsp+N] is restated as [rbp+M].
void rebase_on_frame_pointer(CallSite& site) {
  constexpr std::uint64_t tailcc = 18;
  const stack_map::Table& table = *site.point.table;
  if (as_statepoint(table, *site.point.record)->convention != tailcc) return;
  if (site.frame_end.base != dwarf::rbp || site.frame_end_is_stored) return;
  if (site.point.stack_size == stack_map::unknown_stack_size) return;
  for (steps::RootLocations& root : site.roots) {
    for (Location* location : {&root.base, &root.derived}) {
      if (location->dwarf_register != dwarf::rsp) continue;
      location->dwarf_register = dwarf::rbp;
      location->offset +=
          static_cast<std::int32_t>(site.frame_end.offset - word_size - site.point.stack_size);
    }
  }
}

// A hash table with open addressing: this lookup is most of the cost of a frame.
class CallSites {
 public:
  CallSite& at(Address return_address) {
    CallSite* site = bucket_for(return_address).site;
    return site ? *site : add(return_address);
  }

 private:
  struct Bucket {
    Address return_address = 0;
    CallSite* site = nullptr;
  };

  Bucket& bucket_for(Address return_address) {
    // Multiplying by this spreads nearby addresses over the upper bits of the product.
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    for (std::size_t i = (return_address * golden_ratio) >> 32;; ++i) {
      Bucket& bucket = buckets_[i & (buckets_.size() - 1)];
      if (bucket.return_address == return_address || !bucket.site) return bucket;
    }
  }

  [[gnu::noinline]] CallSite& add(Address return_address) {
    if (2 * sites_.size() >= buckets_.size()) {
      buckets_.assign(2 * buckets_.size(), {});
      for (CallSite& site : sites_) insert(site);
    }
    CallSite& site = sites_.emplace_back();
    const UnwindRule rule = the_system().find_unwind_rule(return_address);
    site.unwinding = rule.unwinding;
    site.frame_end = rule.frame_end;
    site.frame_end_is_stored = rule.frame_end_is_stored;
    site.saved.assign(rule.saved.begin(), rule.saved.begin() + rule.saved_count);
    site.point = {return_address};
    // The outermost frame is never visited, and its name isn't worth reading a file for.
    if (site.unwinding != Unwinding::Outermost) {
      site.point = find_call(return_address);
      site.doubt = doubt_about_record(return_address);
    }
    if (site.point.record && !site.doubt) {
      list_roots(site);
      rebase_on_frame_pointer(site);
    }
    insert(site);
    return site;
  }

  void insert(CallSite& site) { bucket_for(site.point.address) = {site.point.address, &site}; }

  std::vector<Bucket> buckets_ = std::vector<Bucket>(64);  // A power of two, at most half full.
  std::deque<CallSite> sites_;
};

// Forgets all call sites if a library has been unloaded. Call it before a walk, not during one.
void refresh_call_sites() {
  static std::uint64_t unloads = 0;
  const std::uint64_t now = refresh_modules();
  if (std::exchange(unloads, now) != now) the<CallSites>() = {};
}

bool is_near_stack_base(Address stack_pointer) {
  constexpr Address nearby = 4096;
  return stack_pointer - rootwalk_stack_base < nearby;
}

steps::Memory program_memory() { return {is_simulated() ? word_at : nullptr}; }

}  // namespace

[[gnu::flatten]] CallSite& call_site_at(Address return_address) {
  return the<CallSites>().at(return_address);
}

// ---- The walk ----

StackBounds ThreadStack::bounds() {
  if (known_bounds.end != 0) return known_bounds;
  return known_bounds = owner ? the_system().stack_of(owner) : StackBounds{0, UINT64_MAX};
}

// If the program's outermost frame is not main's, as in a constructor or after a tail call, walks
// go on to the thread's first frame, which is slower and just as right.
Address ThreadStack::end_of_program(Registers& registers) {
  constexpr Address no_end = UINT64_MAX;
  if (known_end != 0) return known_end;
  Address end = no_end;
  Frame frame(registers, *this);
  for (; !frame.is_first() && frame.can_step(); frame.step_to_caller()) {
    const CodePoint& call = frame.site().point;
    if (!call.in_program) continue;
    const bool is_start =
        start_function != 0 ? call.function_address == start_function : call.function == "main";
    end = is_start ? frame.end() : no_end;
  }
  if (may_end_in_coroutine) return frame.is_first() ? end : no_end;
  return known_end = frame.is_first() ? end : no_end;
}

// A host may load a program that was linked with its own copy of the runtime. Then it calls this
// in that copy, before any of the program's constructors.
extern "C" [[gnu::used]] void rootwalk_join_host(const Options& options, Address stack_base) {
  note_loaded_by_host();
  rootwalk_stack_base = stack_base;
  (&start_runtime ? start_runtime : adopt_options)(options);
}

bool CallSite::may_end_walk() const {
  return unwinding == Unwinding::NoTable && !shadow_stack_heads().empty() &&
         !may_have_statepoints();
}

bool ThreadStack::is_first(const CallSite& site, Address stack_pointer) {
  if (is_near_stack_base(stack_pointer)) return true;
  const Unwinding unwinding = site.unwinding;
  if (unwinding != Unwinding::Outermost && unwinding != Unwinding::OtherStack) return false;
  if (may_end_in_coroutine) return true;
  return unwinding == Unwinding::Outermost && !contains(rootwalk_stack_base) &&
         contains(stack_pointer);
}

void ThreadStack::stop_unwalkable(const CallSite& site, Address stack_pointer) {
  const auto stop_on_other_stack = [] {
    stop(StopStatus::StaleOrUnwalkable,
         "code on another stack, such as a coroutine's, reached the collector; from there it "
         "can't see the frames on the thread's own stack",
         "note: a stack is walked while it is suspended only if it was left through rw_suspend\n");
  };
  const char* why = "";
  switch (site.unwinding) {
    case Unwinding::SignalHandler:
      stop(StopStatus::StaleOrUnwalkable,
           "a signal handler reached the collector; the signal interrupted the program where there "
           "is no safepoint, so a handler must not allocate or collect");
    case Unwinding::OtherStack:
    case Unwinding::Outermost: stop_on_other_stack(); break;
    case Unwinding::NoTable:
      why = "it has no unwind table (LLVM makes none for a nounwind function without uwtable)";
      break;
    case Unwinding::Unsupported:
      why = "its unwind table does not say, in a way the runtime supports, where its caller is";
      break;
    case Unwinding::Possible: break;  // Such a frame never comes here.
  }
  if (!contains(stack_pointer)) stop_on_other_stack();
  stop(StopStatus::StaleOrUnwalkable,
       formatted("unwalkable frame of %s: %s", name_function(site.point).c_str(), why));
}

void StackWalk::walk(Registers& registers, ThreadStack& stack) {
  translate = program_memory().translate;
  end = stack.end_of_program(registers);
  stack_ = &stack;
  const Frame innermost(registers, stack);
  last_ = &innermost.site();
  hooks().walk_stack(innermost.plain(), *this);
}

const steps::CallSite* StackWalk::site_of(const steps::Frame& frame) {
  const CallSite& site = site_at(frame.return_address);
  const bool is_usual = site.can_step() && !site.doubt && !is_near_stack_base(frame.stack_pointer);
  return is_usual ? &site : check_unusual(site, frame.stack_pointer);
}

[[gnu::noinline]] const CallSite* StackWalk::check_unusual(const CallSite& site,
                                                           Address stack_pointer) {
  if (stack_pointer == end || stack_->is_first(site, stack_pointer) || site.may_end_walk()) {
    return nullptr;
  }
  if (!site.can_step()) stack_->stop_unwalkable(site, stack_pointer);
  stop(StopStatus::Misuse, *site.doubt);
}

FrameVisited describe_frame(const steps::Frame& frame, const CallSite& site) {
  return {site.point, steps::end_of(frame, site, program_memory()), frame.stack_pointer,
          frame.register_slots};
}

// ---- One frame at a time ----

Frame::Frame(Registers& registers, ThreadStack& stack)
    : frame_{registers.general[dwarf::return_address], registers.general[dwarf::rsp]},
      stack_(&stack) {
  refresh_call_sites();
  site_ = &call_site_at(frame_.return_address);
  for (std::size_t number = 0; number < frame_.register_slots.size(); ++number) {
    frame_.register_slots[number] = &registers.general[number];
  }
}

Address Frame::end() const { return steps::end_of(frame_, *site_, program_memory()); }

FrameVisited Frame::description() const { return describe_frame(frame_, *site_); }

void Frame::require_sure_record() const {
  if (site_->doubt) stop(StopStatus::Misuse, *site_->doubt);
}

void Frame::require_walkable() const {
  if (!can_step()) stack_->stop_unwalkable(*site_, stack_pointer());
  require_sure_record();
}

void Frame::step_to_caller() {
  steps::step_to_caller(frame_, *site_, program_memory());
  site_ = &call_site_at(frame_.return_address);
}

}  // namespace rootwalk::runtime
