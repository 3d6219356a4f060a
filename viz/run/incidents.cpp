// What the compiler can add to the incidents of a run.
//
// The run knows addresses, and the compiler knows names and intentions. A stale pointer shows how
// the two meet. The run saw that rbx and [rsp+16] still had the object's old address when the
// collection ended. The root checker says that the code keeps %fallback in rbx across that call, to
// read it later, and nothing in [rsp+16]. So %fallback in rbx is a *holder*, and the other word is
// a harmless copy.
#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include "ir/prose.h"
#include "pipeline/pipeline.h"
#include "viz/records.h"
#include "viz/run/recording.h"
#include "viz/words.h"

namespace rootwalk::viz {
namespace {

class Explainer {
 public:
  Explainer(const Compilation& compilation, Recording& recording)
      : compilation_(compilation),
        program_(pipeline::program_to_check(compilation)),
        recording_(recording) {}

  void run() {
    for (Incident& incident : recording_.incidents) {
      if (incident.kind == Incident::Kind::Stale) find_holders(incident);
      if (incident.kind == Incident::Kind::Throw) find_landings(incident);
    }
    try {
      verify::check_roots(program_);
    } catch (const verify::RootError& error) {
      add_finding(error);
    }
  }

 private:
  const ShownFunction& shown(std::uint32_t function) {
    const ir::FunctionId id{function};
    return shown_.try_emplace(id, compilation_, Focus{id}).first->second;
  }

  std::uint32_t add_site(Site site) {
    recording_.sites.push_back(std::move(site));
    return recording_.sites.size() - 1;
  }

  // ---- A stale pointer ----

  static Address address_in(const Leftover& frame, machine::Register base, std::int64_t offset) {
    const std::size_t index = base == machine::Register::Rsp   ? 0
                              : base == machine::Register::Rbp ? 1
                                                               : 2;
    return frame.bases[index] + offset;
  }

  static bool is_at(const Leftover& leftover, verify::Storage place) {
    return place.is_memory ? leftover.address == address_in(leftover, place.reg, place.offset)
                           : leftover.dwarf_register == dwarf_number(place.reg);
  }

  void find_holders(Incident& stale) {
    verify::CallsByFunction calls;
    std::erase_if(stale.leftovers, [&](const Leftover& leftover) {
      const Site& site = recording_.sites[leftover.site];
      return !ir::ValueId{site.instruction}.is_local() ||
             !shown(site.function).function[{site.instruction}].block;
    });
    for (const Leftover& leftover : stale.leftovers) {
      const Site& site = recording_.sites[leftover.site];
      calls[{site.function}].insert({site.instruction});
    }
    const std::vector<verify::Failure> kept = verify::find_kept(program_, calls);

    for (const Leftover& leftover : std::exchange(stale.leftovers, {})) {
      const Site& site = recording_.sites[leftover.site];
      const ShownFunction& function = shown(site.function);
      const ir::ValueId call{site.instruction};
      const auto held = std::ranges::find_if(kept, [&](const verify::Failure& failure) {
        return failure.function.index == site.function && is_at(leftover, failure.place) &&
               instruction_at(function.compiled.allocated, failure.safepoint).origin == call;
      });
      if (held != kept.end()) {
        stale.holders.push_back(holder_of(function, call, leftover, *held));
      } else if (const auto local = find_local(function, call, leftover)) {
        stale.holders.push_back({leftover, *local});
      }
    }
    const auto variable = [](std::string_view name) { return name.substr(0, name.find(" (")); };
    const auto distance = [&](const Holder& holder) {
      return std::tuple(holder.leftover.has_returned, holder.leftover.depth,
                        variable(holder.location.name) != variable(stale.name),
                        holder.leftover.pointer > stale.pointer,
                        stale.pointer - holder.leftover.pointer, holder.location.place);
    };
    std::ranges::sort(stale.holders, {}, distance);
  }

  static Holder holder_of(const ShownFunction& shown, ir::ValueId call, const Leftover& leftover,
                          const verify::Failure& held) {
    const ir::ValueId value = held.other;
    // A value that was copied from an alloca has no assignment of its own.
    const bool is_assigned = !shown.variable(value, call).empty() || shown.was_rewritten();
    const std::string label =
        value.is_local() ? shown.label(value, is_assigned ? call : ir::ValueId{}) : "a temporary";
    return {leftover,
            {name(held.place), printable(label), shown.source(value).index},
            value.is_local() && !is_reference(shown.look(value)),
            held.fault == verify::Fault::StaleCopy ? name(held.other_place) : ""};
  }

  // Whether some path from the call loads from the alloca before it stores there. If its address is
  // put to any other use, there is no telling, and the answer is yes.
  static bool may_be_read(const ir::Function& function, ir::ValueId alloca, ir::ValueId call) {
    const auto is_access = [&](ir::ValueId user, ir::Opcode opcode) {
      return function[user].opcode == opcode && function.operands(user).back() == alloca;
    };
    const auto uses = [&](ir::ValueId user) {
      return std::ranges::count(function.operands(user), alloca);
    };
    for (const ir::ValueId user : function.values.ids()) {
      const bool is_plain = is_access(user, ir::Opcode::Load) || is_access(user, ir::Opcode::Store);
      if (function[user].block && uses(user) > (is_plain ? 1 : 0)) return true;
    }
    const std::vector<ir::ValueId>& first = function.blocks[function[call].block].instructions;
    std::vector<std::span<const ir::ValueId>> pending;
    pending.emplace_back(std::ranges::find(first, call), first.end());
    for (std::set<ir::BlockId> seen; !pending.empty();) {
      const std::span<const ir::ValueId> code = pending.back();
      pending.pop_back();
      const auto access = std::ranges::find_if(code, uses);
      if (access != code.end() && is_access(*access, ir::Opcode::Load)) return true;
      if (access != code.end()) continue;
      for (const ir::BlockId next : function.targets(code.back())) {
        if (seen.insert(next).second) pending.emplace_back(function.blocks[next].instructions);
      }
    }
    return false;
  }

  // The root checker doesn't follow a value into an alloca, but the frame says whose word it is.
  static std::optional<Site::Location> find_local(const ShownFunction& shown, ir::ValueId call,
                                                  const Leftover& leftover) {
    const machine::Frame& frame = shown.compiled.allocated.frame;
    for (const machine::SlotId id : frame.slots.ids()) {
      const machine::Slot& slot = frame.slots[id];
      if (slot.kind != machine::SlotKind::Local || !slot.origin.is_local()) continue;
      const machine::FrameAddress start = address_of(frame, id);
      const Address offset = leftover.address - address_in(leftover, start.base, start.offset);
      if (offset >= slot.size || !may_be_read(shown.function, slot.origin, call)) continue;
      const VariablePart part = ir::part_at(shown.function, slot.origin, offset);
      const std::string variable = part ? shown.module.source->debug_info().name_of(part) : "";
      return Site::Location{slot_place(frame, id, static_cast<std::int64_t>(offset)),
                            printable(ir::beside(variable, shown.name(slot.origin))),
                            shown.source(slot.origin).index};
    }
    return std::nullopt;
  }

  // ---- A throw ----

  // To C++ our exceptions are foreign, so of all clauses only `catch ptr null` is sure to take one.
  void find_landings(Incident& thrown) {
    for (std::uint32_t depth = 0; depth < thrown.stack.size(); ++depth) {
      const Site& site = recording_.sites[thrown.stack[depth]];
      if (site.is_elsewhere) return;  // It may have a handler that we know nothing of.
      if (site.instruction == no_index) continue;
      const ShownFunction& owner = shown(site.function);
      const ir::Function& function = owner.function;
      const ir::ValueId call{site.instruction};
      if (function[call].opcode != ir::Opcode::Invoke) continue;
      const ir::BlockId block = function.targets(call)[1];
      const ir::ValueId pad =
          function.blocks[block].instructions[ir::phis_of(function, block).size()];
      const bool is_handler = std::ranges::any_of(function.operands(pad), [&](ir::ValueId clause) {
        return ir::is_number(owner.module, clause);
      });
      if (!is_handler && !function[pad].is_cleanup) continue;
      Site landing = site_at(owner, pad);
      landing.locations = relocated_by(owner, call, pad);
      thrown.landings.push_back(
          {depth, add_site(std::move(landing)), printable(owner.name(block)), is_handler});
      if (is_handler) return;
    }
  }

  static std::vector<Site::Location> relocated_by(const ShownFunction& shown, ir::ValueId call,
                                                  ir::ValueId pad) {
    std::vector<Site::Location> locations;
    for (const isel::RelocationAccount& relocation : shown.compiled.selection.relocations) {
      if (shown.function.operands(relocation.relocate)[0] != pad) continue;
      const emit::LocationAccount* location = location_of(shown, relocation);
      locations.push_back({location ? name(*location) : "",
                           printable(shown.label(relocation.derived, call)),
                           shown.source(relocation.derived).index});
    }
    return locations;
  }

  // ---- The root checker's finding ----

  void add_finding(const verify::RootError& error) {
    const ShownFunction& function = shown(error.failure().function.index);
    Incident finding{.kind = Incident::Kind::Finding,
                     .number = ++recording_.incident_count,
                     .collections_before = recording_.collection_count};
    for (const Diagnostic& message : error.diagnostics()) {
      ir::ValueId instruction;
      for (const ir::ValueId value : function.parsed.values.ids()) {
        if (function.parsed[value].position == message.position) instruction = value;
      }
      finding.remarks.push_back(
          {add_site(site_at(function, instruction)), printable(message.text)});
    }
    finding.site = finding.remarks.front().site;
    recording_.incidents.push_back(std::move(finding));
  }

  const Compilation& compilation_;
  const verify::Program program_;
  Recording& recording_;
  std::map<ir::FunctionId, ShownFunction> shown_;
};

}  // namespace

void explain_incidents(const Compilation& compilation, Recording& recording) {
  Explainer(compilation, recording).run();
}

}  // namespace rootwalk::viz
