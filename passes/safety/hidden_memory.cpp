#include "passes/safety/hidden_memory.h"

#include <algorithm>
#include <utility>

#include "passes/basics/memory_location.h"

namespace rootwalk::passes {

using namespace ir;

HiddenMemory::HiddenMemory(Inspection& inspection, const Groups<Site>& callers)
    : inspection_(inspection),
      points_to_(inspection.points_to()),
      callers_(callers),
      is_root_(points_to_.objects().size()) {
  constexpr std::int64_t steps_per_value = 64;
  const Module& module = inspection.module();
  std::vector<Groups<Site>::Entry> readers;
  std::vector<Groups<ValueId>::Entry> returns;
  for (const FunctionId id : module.functions.ids()) {
    const Function& function = module.functions[id];
    steps_left_ += steps_per_value * function.values.size();
    for (const ValueId value : function.values.ids()) {
      if (!function[value].block) continue;
      const Site site{id, value};
      if (function[value].opcode == Opcode::Return) returns.emplace_back(id.index, value);
      if (function[value].is_call()) mark_roots(site);
      if (const ValueId address = address_read_by(site)) {
        for (const ObjectId object : points_to_.targets({id, address})) {
          readers.emplace_back(object.index, site);
        }
      }
    }
  }
  for (const ObjectId object : points_to_.objects().ids()) {
    const GlobalId global = points_to_.objects()[object].global;
    if (global && module.types[module.globals[global].type].holds_references)
      is_root_[object] = true;
  }
  is_root_[unknown_object] = false;
  readers_.assign(is_root_.size(), readers);
  returns_.assign(module.functions.size(), returns);
}

// Absent unless the instruction is a load, or a call that copies memory.
ValueId HiddenMemory::address_read_by(Site site) const {
  const Function& function = inspection_.function(site.function);
  if (function[site.value].opcode == Opcode::Load) return function.operands(site.value)[0];
  if (!function[site.value].is_call()) return {};
  const bool copies =
      inspection_.summaries().of_call(function, site.value).memory == MemoryFlow::Copy;
  return copies ? function.call_operands(site.value).arguments[1] : ValueId{};
}

// The collector updates what is given to `rw_add_root`, and the allocas that a statepoint lists.
void HiddenMemory::mark_roots(Site call) {
  const Function& function = inspection_.function(call.function);
  const auto mark = [&](ValueId address) {
    for (const ObjectId object : points_to_.targets({call.function, address})) {
      is_root_[object] = true;
    }
  };
  const CallOperands operands = function.call_operands(call.value);
  if (inspection_.summaries().of_call(function, call.value).adds_root) mark(operands.arguments[0]);
  for (const ValueId live : operands.live) {
    if (!inspection_.type_of({call.function, live}).holds_references) mark(live);
  }
}

bool HiddenMemory::is_unrooted(ObjectId object) const {
  const Site site = points_to_.objects()[object].site;
  const Module& module = inspection_.module();
  return site.value && is_unrooted_alloca(module, module.functions[site.function], site.value);
}

// How far into an object a load or store is, if that is known. A plain pointer from elsewhere may
// already be past the object's start, so an offset from it says nothing. Unknown memory has no
// start, and there any offset is better than none.
HiddenMemory::Offset HiddenMemory::offset_of(Site access, ObjectId object) const {
  if (inspection_[access].is_call()) return std::nullopt;
  const Function& function = inspection_.module().functions[access.function];
  const MemoryLocation location = location_of(inspection_.module(), function, access.value);
  if (!location.has_constant_offset()) return std::nullopt;
  const Site anchor{access.function, location.object.value};
  const bool is_start = object == unknown_object || location.object.global ||
                        anchor == points_to_.objects()[object].site ||
                        inspection_.type_of(anchor).is_reference();
  return is_start ? Offset(location.offset) : std::nullopt;
}

void HiddenMemory::write(Site writer, const Trace& trace) {
  const bool is_reference = inspection_.module().types[trace.carrier].holds_references;
  // Operand 1 is both a store's address and a copy's destination.
  for (const ObjectId object : points_to_.targets(inspection_.operand(writer, 1))) {
    // A reference that is stored as one is hidden only in an unrooted alloca.
    if (is_root_[object] || (is_reference && !is_unrooted(object))) continue;
    const bool is_aggregate = !inspection_[writer].is_call() &&
                              inspection_.type_of(inspection_.operand(writer, 0)).scalar_count > 1;
    const Place place{object, is_aggregate ? std::nullopt : offset_of(writer, object),
                      trace.carrier, trace.is_stale()};
    Contents& contents = places_.try_emplace(place, Contents{trace}).first->second;
    if (contents.writers.contains(writer)) continue;
    spread_write(writer, contents);
    changed_.insert(place);
  }
}

// A write that is still current when its function returns is also one at each call of that.
void HiddenMemory::spread_write(Site writer, Contents& contents) {
  std::vector<Site> pending{writer};
  while (!pending.empty() && take_step()) {
    const Site site = pending.back();
    pending.pop_back();
    if (!contents.writers.insert(site).second) continue;
    const Crossings& crossings = inspection_.crossings(site.function);
    const Epoch epoch = crossings.after(site.value);
    // A new entry is absent, and that is later than any position.
    const auto [first, is_new] = contents.first_write.try_emplace({site.function, epoch});
    first->second = std::min(first->second, inspection_[site].position);
    const auto is_current = [&](ValueId exit) {
      return take_step() && crossings.before(exit) == epoch;
    };
    if (is_new && std::ranges::any_of(returns_[site.function.index], is_current)) {
      for (const Site call : callers_[site.function.index]) pending.push_back(call);
    }
  }
}

// Unknown memory stands for so many objects that offset and type must both match there. In a known
// object it is enough that the offsets do, or, without those, the types.
bool HiddenMemory::may_read(Site reader, const Place& place) const {
  const bool is_known = place.object != unknown_object;
  if (inspection_[reader].is_call()) return is_known;
  const Type& type = inspection_.type_of(reader);
  // Anywhere else, what is loaded as a reference is one that the collector keeps up to date.
  if (type.is_relocatable() && !is_unrooted(place.object)) return false;
  if (type.scalar_count > 1) return is_known;
  const bool is_same_type = inspection_[reader].type == place.carrier;
  const Offset offset = offset_of(reader, place.object);
  if (!offset || !place.offset) return is_known && is_same_type;
  return offset == place.offset && (is_known || is_same_type);
}

// A call that may collect between the last write and `reader`, if there is one. From the epoch in
// which a function is entered, the search goes on in its callers.
Site HiddenMemory::find_collection_before(Site reader, const Contents& contents) {
  std::vector<Site> pending{reader};
  std::set<FunctionId> searched;
  while (!pending.empty() && take_step()) {
    const Site site = pending.back();
    pending.pop_back();
    const Crossings& crossings = inspection_.crossings(site.function);
    const Epoch epoch = crossings.before(site.value);
    const auto write = contents.first_write.find({site.function, epoch});
    const bool is_written =
        write != contents.first_write.end() && write->second <= inspection_[site].position;
    if (!epoch || is_written) continue;
    if (crossings.opener(epoch)) return {site.function, crossings.opener(epoch)};
    if (!searched.insert(site.function).second) continue;
    for (const Site call : callers_[site.function.index]) pending.push_back(call);
  }
  return {};
}

std::vector<HiddenMemory::Read> HiddenMemory::take_reads() {
  std::vector<Read> reads;
  for (const Place& place : std::exchange(changed_, {})) {
    const Contents& contents = places_[place];
    for (const Site reader : readers_[place.object.index]) {
      if (!take_step()) return reads;
      if (!may_read(reader, place)) continue;
      Trace trace = contents.trace;
      if (!trace.is_stale()) trace.safepoint = find_collection_before(reader, contents);
      reads.push_back({reader, trace});
    }
  }
  return reads;
}

}  // namespace rootwalk::passes
