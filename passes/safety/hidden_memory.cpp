#include "passes/safety/hidden_memory.h"

#include <algorithm>
#include <utility>

#include "passes/basics/queries.h"

namespace rootwalk::passes {

using namespace ir;

bool is_unrooted_alloca(const Module& module, const Function& function, ValueId value) {
  if (!value.is_local() || function[value].opcode != Opcode::Alloca) return false;
  const bool shows_references = module.types[function[value].element_type].holds_references;
  return !shows_references || !function.uses_statepoints();
}

// ---- Who reads each object, which objects are roots, and where in one an access lies ----

HiddenMemory::HiddenMemory(Inspection& inspection)
    : inspection_(inspection),
      points_to_(inspection.points_to()),
      is_root_(points_to_.objects().size()),
      is_whole_program_(inspection.module().find_global("main")) {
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
      for (const ObjectId object : objects_read_by(site)) readers.emplace_back(object.index, site);
    }
  }
  for (const ObjectId object : points_to_.objects().ids()) {
    const GlobalId global = points_to_.objects()[object].global;
    if (global && module.types[module.globals[global].type].holds_references) {
      is_root_[object] = true;
    }
  }
  is_root_[unknown_object] = false;
  readers_.assign(is_root_.size(), readers);
  returns_.assign(module.functions.size(), returns);
}

// The objects from which an instruction may take a pointer.
std::vector<ObjectId> HiddenMemory::objects_read_by(Site site) const {
  std::vector<ObjectId> objects;
  const auto add = [&](std::span<const ObjectId> more) {
    objects.insert(objects.end(), more.begin(), more.end());
  };
  const Function& function = inspection_.function(site.function);
  if (loads(function[site.value].opcode)) add(points_to_.targets(address_of(site)));
  if (!function[site.value].is_call()) return objects;

  const std::span<const ValueId> arguments = function.call_operands(site.value).arguments;
  if (inspection_.summary(site).memory == MemoryFlow::Copy) {
    add(points_to_.targets({site.function, arguments[1]}));
  }
  // The kernel takes pointers from the array that `writev` is given. For `sendmsg` it first finds
  // such an array in the struct that it is given.
  const int depth = inspection_.kernel_use(site).depth;
  if (depth < 2) return objects;
  for (const ValueId argument : arguments) {
    for (const ObjectId object : points_to_.targets({site.function, argument})) {
      objects.push_back(object);
      if (depth > 2) add(points_to_.contents(object));
    }
  }
  return objects;
}

// The collector updates what is given to `rw_add_root` or `llvm.gcroot`, and the allocas that a
// statepoint lists.
void HiddenMemory::mark_roots(Site call) {
  const Function& function = inspection_.function(call.function);
  const auto mark = [&](ValueId address) {
    for (const ObjectId object : points_to_.targets({call.function, address})) {
      is_root_[object] = true;
    }
  };
  const CallOperands operands = function.call_operands(call.value);
  if (inspection_.summary(call).adds_root ||
      intrinsic_of(inspection_.module(), function, call.value) == Intrinsic::GcRoot) {
    mark(operands.arguments[0]);
  }
  for (const ValueId live : operands.live) {
    if (!inspection_.type_of({call.function, live}).holds_references) mark(live);
  }
}

bool HiddenMemory::is_unrooted(ObjectId object) const {
  const Site site = points_to_.objects()[object].site;
  const Module& module = inspection_.module();
  return site.value && is_unrooted_alloca(module, module.functions[site.function], site.value);
}

// How far into an object a load or store is, if that is known. `%p + 8` is 8 bytes in only if %p is
// the object's start: the global or the allocation itself, or a reference. A plain pointer that was
// passed in may be past the start already. Unknown memory has no start, so there we take the 8 as
// it is, which at least tells one field from another.
HiddenMemory::Offset HiddenMemory::offset_of(Site access, ObjectId object) const {
  if (inspection_[access].is_call()) return std::nullopt;
  const Function& function = inspection_.module().functions[access.function];
  const MemoryLocation location = location_of(inspection_.module(), function, access.value);
  if (!location.has_constant_offset()) return std::nullopt;
  const Site anchor{access.function, location.object.value};
  const bool is_start = object == unknown_object || location.object.global ||
                        anchor == points_to_.objects()[object].site ||
                        inspection_.type_of(anchor).is_reference();
  if (!is_start) return std::nullopt;
  // Through a reference with the tag 3, the first two fields are at -3 and 5.
  constexpr std::uint64_t within_word = 7;
  const bool may_have_tag = (inspection_.format.tag_bits & within_word) != 0 &&
                            !location.object.global && inspection_.type_of(anchor).is_reference();
  return may_have_tag ? (location.offset + within_word) & ~within_word : location.offset;
}

// ---- What the collector looks at ----

// How many bytes at the start of an object are references, if it comes from `rw_alloc` and the
// count is a constant.
std::optional<std::uint64_t> HiddenMemory::traced_bytes(ObjectId object) const {
  const Site maker = points_to_.objects()[object].site;
  if (!inspection_.is_allocation(maker)) return std::nullopt;
  const Module& module = inspection_.module();
  const auto arguments = inspection_.function(maker.function).call_operands(maker.value).arguments;
  if (arguments.empty() || !is_number(module, arguments[0])) return std::nullopt;
  return module.constants[arguments[0]].low * module.types[types::reference].size;
}

bool HiddenMemory::is_ignored(Site writer, ObjectId object) const {
  if (object == unknown_object || is_root_[object]) return false;
  const auto& [global, maker] = points_to_.objects()[object];
  if (inspection_.is_allocation(maker)) {
    const std::optional<std::uint64_t> traced = traced_bytes(object);
    const auto offset = static_cast<std::int64_t>(offset_of(writer, object).value_or(0));
    return traced && offset >= 0 && static_cast<std::uint64_t>(offset) >= *traced;
  }
  if (!global && inspection_[maker].opcode == Opcode::Alloca) return is_unrooted(object);
  // Other memory is a root only if it is registered. Code that we can't see may do that, and
  // another collector has its own ways.
  return inspection_.uses_our_heap() &&
         (!points_to_.has_escaped(object) || (global && is_whole_program_));
}

bool HiddenMemory::is_ignored(Site store) const {
  bool has_known = false;
  for (const ObjectId object : points_to_.targets(address_of(store))) {
    if (object == unknown_object) continue;
    if (!is_ignored(store, object)) return false;
    has_known = true;
  }
  return has_known;
}

bool HiddenMemory::is_traced(Site writer) const {
  if (inspection_.type_of(address_of(writer)).is_reference()) return !is_ignored(writer);
  return is_root(address_of(writer));
}

bool HiddenMemory::is_root(Site address) const {
  const std::span<const ObjectId> objects = points_to_.targets(address);
  return !objects.empty() &&
         std::ranges::all_of(objects, [&](ObjectId object) { return is_root_[object]; });
}

// ---- What the module keeps in each field ----

std::vector<HiddenMemory::Field> HiddenMemory::fields_of(Site access) const {
  const Function& function = inspection_.function(access.function);
  const Site address = address_of(access);
  const Site start{access.function,
                   locate(inspection_.module(), function, address.value).object.value};
  std::vector<Field> fields;
  for (const ObjectId object : points_to_.targets(address)) {
    const Offset offset = offset_of(access, object);
    if (offset) fields.emplace_back(object, object == unknown_object ? start : Site{}, *offset);
  }
  return fields;
}

void HiddenMemory::survey_fields() {
  std::map<Field, FieldUse>& fields = fields_.emplace();
  for (const FunctionId id : inspection_.module().functions.ids()) {
    const Function& function = inspection_.function(id);
    for (const ValueId value : function.values.ids()) {
      const bool is_store = stores(function[value].opcode);
      if (!function[value].block || (!is_store && function[value].opcode != Opcode::Load)) continue;
      const Site word = is_store ? inspection_.stored_by({id, value}) : Site{id, value};
      const Nature nature = inspection_.nature(word);
      const bool is_null = is_number(inspection_.module(), word.value) &&
                           inspection_.type_of(word).is_reference() &&
                           inspection_.module().constants[word.value].low == 0;
      const bool is_only_copied =
          nature == Nature::Unknown && inspection_[word].opcode == Opcode::Load;
      if (is_null || is_only_copied) continue;
      // A reference is no sure sign of an object where a `cons` may be given anything.
      const bool is_reference =
          nature == Nature::Unknown && inspection_.type_of(word).is_reference();
      const auto is_global = [&](ObjectId object) {
        return bool{points_to_.objects()[object].global};
      };
      const bool is_object =
          (nature == Nature::Object || (is_reference && !inspection_.has_numbers())) &&
          !(is_store && std::ranges::any_of(points_to_.targets(word), is_global));
      for (const Field& field : fields_of({id, value})) {
        (is_object ? fields[field].has_object : fields[field].has_other) = true;
      }
    }
  }
}

bool HiddenMemory::holds_objects(Site access) {
  if (inspection_[access].is_call()) {
    const std::span<const ObjectId> sources = points_to_.targets(inspection_.operand(access, 2));
    return !sources.empty() && std::ranges::all_of(sources, [&](ObjectId object) {
      return traced_bytes(object).value_or(0) != 0;
    });
  }
  if (!fields_) survey_fields();
  FieldUse all;
  for (const Field& field : fields_of(access)) {
    const FieldUse use = fields_.value()[field];
    all = {all.has_object || use.has_object, all.has_other || use.has_other};
  }
  return all.has_object && !all.has_other;
}

// ---- Writing ----

void HiddenMemory::write(Site writer, const Trace& trace) {
  const bool is_reference = inspection_.module().types[trace.carrier].holds_references;
  // The program may well register the place that it puts these in, or replace them after a
  // collection, as it does its allocation pointer.
  const bool stays_in_frame =
      trace.is_guess() || trace.disguise == Disguise::Fresh || trace.disguise == Disguise::Foreign;
  for (const ObjectId object : points_to_.targets(address_of(writer))) {
    // The collector updates a root. It is trusted with a word of the heap, and with a reference
    // that is stored as one, unless it is known to ignore the place.
    const bool ignores = is_ignored(writer, object);
    const bool is_trusted = is_reference ||
                            inspection_.type_of(address_of(writer)).is_reference() ||
                            inspection_.is_allocation(points_to_.objects()[object].site);
    if (is_root_[object] || (is_trusted && !ignores)) continue;
    if (stays_in_frame && !is_unrooted(object)) continue;
    if (stays_in_frame && trace.disguise != Disguise::Copy && points_to_.has_escaped(object))
      continue;
    const bool is_aggregate = !inspection_[writer].is_call() &&
                              inspection_.type_of(inspection_.stored_by(writer)).scalar_count > 1;
    const Stash stash{object, is_aggregate ? std::nullopt : offset_of(writer, object),
                      trace.carrier, ignores, trace.kind()};
    Contents& contents = stashes_.try_emplace(stash, Contents{trace}).first->second;
    if (contents.writers.contains(writer)) continue;
    spread_write(writer, contents);
    changed_.insert(stash);
  }
}

// Records a writer. If its function can return in the same epoch, with no collection since the
// write, each call of that function is a writer too, and so on up the call graph.
void HiddenMemory::spread_write(Site writer, Contents& contents) {
  std::vector<Site> pending{writer};
  while (!pending.empty() && take_step()) {
    const Site site = pending.back();
    pending.pop_back();
    if (!contents.writers.insert(site).second) continue;
    const Crossings& crossings = inspection_.crossings(site.function);
    const Epoch epoch = crossings.after(site.value);
    // A new entry has no position, which compares as later than any.
    const auto [first, is_new] = contents.first_write.try_emplace({site.function, epoch});
    first->second = std::min(first->second, inspection_[site].position);
    const auto is_current = [&](ValueId exit) {
      return take_step() && crossings.before(exit) == epoch;
    };
    if (is_new && std::ranges::any_of(returns_[site.function.index], is_current)) {
      for (const Site call : inspection_.callers(site.function)) pending.push_back(call);
    }
  }
}

// ---- Reading ----

// Whether a reader of the stash's object may get the address. In a known object it is enough that
// the offsets match or, if one of them isn't known, that the types do. Unknown memory stands for so
// many objects that there both must match, or every load of an i64 would raise a warning.
bool HiddenMemory::may_read(Site reader, const Stash& stash) const {
  const bool is_known = stash.object != unknown_object;
  if (inspection_[reader].is_call()) return is_known;
  const Type& type = inspection_.type_of(reader);
  // What is loaded as a reference has been kept up to date, unless the collector ignores the place.
  if (type.is_relocatable() && !stash.is_ignored) return false;
  if (type.scalar_count > 1) return is_known;
  const bool is_same_type = inspection_[reader].type == stash.carrier;
  const Offset offset = offset_of(reader, stash.object);
  // A copy has no type of its own.
  const bool is_copy = std::get<Disguise>(stash.kind) == Disguise::Copy;
  if (!offset || !stash.offset) return is_known && (is_same_type || is_copy);
  return offset == stash.offset && (is_known || is_same_type);
}

// A call that may collect between the last write and `reader`, if there is one. If neither a write
// nor a collection lies between a function's entry and the reader, we ask the same of each call of
// that function.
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
    for (const Site call : inspection_.callers(site.function)) pending.push_back(call);
  }
  return {};
}

std::vector<HiddenMemory::Read> HiddenMemory::take_reads() {
  std::vector<Read> reads;
  for (const Stash& stash : std::exchange(changed_, {})) {
    const Contents& contents = stashes_[stash];
    for (const Site reader : readers_[stash.object.index]) {
      if (!take_step()) return reads;
      if (!may_read(reader, stash)) continue;
      Trace trace = contents.trace;
      if (!trace.is_stale()) trace.safepoint = find_collection_before(reader, contents);
      reads.push_back({reader, trace});
    }
  }
  return reads;
}

}  // namespace rootwalk::passes
