// A query is answered in two halves. The instruction's *footprint* says which memory it may touch
// at all, and the providers then try to show that none of that is the memory in question. The file
// has the footprints first, then the one provider that needs an analysis of its own (fresh
// objects), and then the chain.
#include "passes/calls/mod_ref.h"

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace rootwalk::passes {

using namespace ir;

// ---- Footprints ----

namespace {

// An instruction reaches memory in two ways: through the pointers that it is given, and through
// pointers that it finds for itself, as an unknown function may. The second way leads only to
// memory whose address has escaped, so the two are kept apart.
struct Footprint {
  // What is done through one pointer operand.
  struct Part {
    std::uint32_t operand = 0;
    MemoryLocation location;
    Access access = Access::None;
    bool keeps_pointer = false;  // The pointer may be stored or returned, and so escapes.
  };

  std::vector<Part> parts;          // In no particular order.
  Access elsewhere = Access::None;  // In any memory that has escaped.

  Access total() const {
    Access total = elsewhere;
    for (const Part& part : parts) total = total | part.access;
    return total;
  }
};

// Stands for a length that isn't known. It is small enough to be added to an offset.
constexpr std::uint64_t unbounded = std::uint64_t{1} << 62;

// The bytes that `llvm.memcpy` and its like name in their arguments. None for any other call.
std::vector<Footprint::Part> named_bytes(const Module& module, const Function& function,
                                         ValueId call) {
  const std::span<const ValueId> arguments = function.call_operands(call).arguments;
  if (arguments.empty()) return {};
  const auto part = [&](std::uint32_t pointer, Access access, ValueId length) {
    MemoryLocation location = locate(module, function, arguments[pointer]);
    location.size =
        is_number(module, length) ? std::min(module.constants[length].low, unbounded) : unbounded;
    return Footprint::Part{.operand = pointer + 1, .location = location, .access = access};
  };
  // A marker ends with its pointer, and its size, if it has one, comes just before.
  const std::uint32_t last = arguments.size() - 1;
  const ValueId marked_size = last > 0 ? arguments[last - 1] : ValueId{};
  switch (info(intrinsic_of(module, function, call)).memory) {
    case IntrinsicMemory::Copies:
      return {part(1, Access::Read, arguments[2]), part(0, Access::Write, arguments[2])};
    case IntrinsicMemory::Fills: return {part(0, Access::Write, arguments[2])};
    case IntrinsicMemory::MarksWritten: return {part(last, Access::Write, marked_size)};
    case IntrinsicMemory::MarksRead: return {part(last, Access::Read, marked_size)};
    case IntrinsicMemory::None:
    case IntrinsicMemory::Unseen:
    case IntrinsicMemory::Fetches:
    case IntrinsicMemory::Unknown: break;
  }
  return {};
}

// Any other call may do whatever is not ruled out, by its own attributes or by its callee's.
Footprint what_attributes_allow(const Module& module, const Summary& summary,
                                const Function& function, ValueId call) {
  const AttributeList& own = module.attribute_lists[function.call(call).attributes];
  const AttributeList& declared =
      module.attribute_lists[declared_attributes(module, function, call)];

  Footprint footprint{.elsewhere = own.function.memory.other & declared.function.memory.other};
  if (function.call(call).has_deopt) footprint.elsewhere = footprint.elsewhere | Access::Read;
  const Access through_any = own.function.memory.arguments & declared.function.memory.arguments;

  const std::span<const ValueId> arguments = function.call_operands(call).arguments;
  for (std::uint32_t i = 0; i < arguments.size(); ++i) {
    const TypeId type = module.types.lane_type(module.type_of(function, arguments[i]));
    if (module.types[type].kind != TypeKind::Pointer) continue;
    const Attributes here = own.parameter(i);
    const Attributes there = declared.parameter(i);
    const auto has = [&](Attribute which) { return here.has(which) || there.has(which); };
    const Access through_this = through_any & here.memory.arguments & there.memory.arguments;
    const bool is_forgotten = has(Attribute::NoCapture) || has(Attribute::ByVal) ||
                              (summary.is_known && !summary.adds_root);
    const bool is_returned = has(Attribute::Returned) || summary.reaches_result(i);
    footprint.parts.push_back({.operand = i + 1,
                               .location = locate(module, function, arguments[i]),
                               .access = has(Attribute::ByVal) ? Access::Read : through_this,
                               .keeps_pointer = !is_forgotten || is_returned});
  }
  return footprint;
}

Footprint find_footprint(const Module& module, const Summaries& summaries, const Function& function,
                         ValueId instruction) {
  const Value& value = function[instruction];
  if (value.is_call()) {
    Footprint named{named_bytes(module, function, instruction)};
    if (!named.parts.empty()) return named;
    const Summary summary = summaries.of_call(function, instruction);
    return what_attributes_allow(module, summary, function, instruction);
  }
  if (value.opcode != Opcode::Load && value.opcode != Opcode::Store) {
    // Such as a fence or an exchange, which may make another thread's writes visible, wherever they
    // were.
    const bool touches_memory = info(value.opcode).has(OpcodeInfo::reads | OpcodeInfo::writes);
    return {.elsewhere = touches_memory ? Access::ReadWrite : Access::None};
  }
  const bool is_load = value.opcode == Opcode::Load;
  const Footprint::Part part{.operand = is_load ? 0U : 1U,
                             .location = location_of(module, function, instruction),
                             .access = is_load ? Access::Read : Access::Write};
  // An ordered access acts as a fence too.
  return {{part}, is_ordered(value.ordering) ? Access::ReadWrite : Access::None};
}

}  // namespace

// ---- Fresh objects ----
//
//     %local = alloca i64
//     call void @first()              ; can't touch %local
//     call void @keep(ptr %local)     ; the address escapes
//     call void @second()             ; may touch it
//
// An object is *fresh* if no other pointer leads to it when it comes into being: an alloca, an
// allocation, a `noalias` parameter. It stays *private* until its address escapes, and until then
// no call and no other pointer can touch it. The points-to analysis would only say that %local
// escapes. Here the instructions are numbered in order, so we can also say when.

ModRef::ModRef(const Module& module, const Summaries& summaries, const AliasMetadata& metadata,
               const Function& function, const Loops& loops)
    : module_(module),
      summaries_(summaries),
      metadata_(metadata),
      function_(function),
      numbers_(function.values.size()),
      escapes_(function.values.size(), no_index) {
  std::uint32_t count = 0;
  for (const Node block : loops.order()) {
    for (const ValueId instruction : function.blocks[BlockId{block}].instructions) {
      numbers_[instruction] = ++count;
      find_escapes(instruction, loops);
    }
  }
}

// An address escapes when it is used for anything but reaching its object.
void ModRef::find_escapes(ValueId user, const Loops& loops) {
  const Opcode opcode = function_[user].opcode;
  const std::span<const ValueId> operands = function_.operands(user);
  if (opcode == Opcode::ICmp || opcode == Opcode::Load) return;
  if (opcode == Opcode::Store) return escape(operands[0], user, loops);
  // The result's own uses will be traced to the object, unless the chain is too long for that.
  if (is_address_arithmetic(opcode) && locate(module_, function_, user).object) return;

  // A callee may promise not to keep some of its arguments. Every other operand escapes.
  std::vector<Footprint::Part> parts = find_footprint(module_, summaries_, function_, user).parts;
  std::ranges::sort(parts, {}, &Footprint::Part::operand);
  auto part = parts.begin();
  for (std::uint32_t i = 0; i < operands.size(); ++i) {
    const bool has_part = part != parts.end() && part->operand == i;
    if (!has_part || part->keeps_pointer) escape(operands[i], user, loops);
    if (has_part) ++part;
  }
}

// Control goes back to a lower number only round a loop. An address that escapes at the bottom of a
// loop is known at its top on the next trip, so such an escape counts from the function's start.
// The exception is a loop that makes the object too, since each trip then has a new one.
void ModRef::escape(ValueId pointer, ValueId user, const Loops& loops) {
  if (!pointer.is_local()) return;
  const Anchor object = locate(module_, function_, pointer).object;
  if (!is_fresh(object)) return;
  const LoopId loop = loops.innermost(function_[user].block.index);
  const BlockId made_in = function_[object.value].block;
  const bool may_come_back = loop && !(made_in && loops.contains(loop, made_in.index));
  escapes_[object.value] = std::min(escapes_[object.value], may_come_back ? 0 : numbers_[user]);
}

bool ModRef::is_fresh(Anchor object) const {
  if (!object.value.is_local()) return false;
  const Value& value = function_[object.value];
  if (value.opcode == Opcode::Parameter) {
    const AttributeList& list =
        module_.attribute_lists[module_.globals[function_.global].attributes];
    const Attributes parameter = list.parameter(object.value.index);
    return parameter.has(Attribute::NoAlias) || parameter.has(Attribute::ByVal);
  }
  if (!value.is_call()) return value.opcode == Opcode::Alloca;
  const auto returns_new = [&](AttributeListId list) {
    return module_.attribute_lists[list].result.has(Attribute::NoAlias);
  };
  const GlobalId callee = direct_callee(module_, function_, object.value);
  return summaries_.of_call(function_, object.value).allocates ||
         returns_new(function_.call(object.value).attributes) ||
         (callee && returns_new(module_.globals[callee].attributes));
}

// Whether an object is still private when the instruction `at` runs.
bool ModRef::is_private(Anchor object, ValueId at) const {
  return is_fresh(object) && numbers_[at] < escapes_[object.value];
}

// ---- The chain of providers ----

namespace {

struct Wording {
  std::string_view name;
  std::string_view reason;
};

constexpr std::optional<Wording> provider_row(Provider provider) {
  using enum Provider;
  switch (provider) {
    case KnownCall:
      return Wording{"known call",
                     "the callee is known to touch no memory that the program can see"};
    case Attributes: return Wording{"attributes", "the call's memory attributes rule it out"};
    case Immutable: return Wording{"immutable", "the location never changes"};
    case Types: return Wording{"types", "their !tbaa types never share memory"};
    case Scopes: return Wording{"scopes", "one is !noalias with the other's !alias.scope"};
    case DistinctObjects: return Wording{"distinct objects", "they are in different objects"};
    case DisjointOffsets:
      return Wording{"disjoint offsets", "they are different bytes, counted from the same address"};
    case ArgumentExtents:
      return Wording{"argument extents", "the bytes that the call's arguments name lie elsewhere"};
    case FreshObject:
      return Wording{"fresh object",
                     "the object is new, and nothing else can know its address yet"};
    case Nobody: return Wording{"nobody", "nothing rules it out"};
  }
  return std::nullopt;
}

constexpr EnumTable<provider_row> wordings;

// Offsets wrap round like addresses, so each must start at least the other's size further on.
bool are_disjoint(const MemoryLocation& a, const MemoryLocation& b) {
  return a.anchor == b.anchor && a.size && b.size && b.offset - a.offset >= *a.size &&
         a.offset - b.offset >= *b.size;
}

}  // namespace

std::string_view name_of(Provider provider) { return wordings[provider].name; }
std::string_view describe(Provider provider) { return wordings[provider].reason; }

std::span<const Provider> all_providers() {
  static constexpr auto all = wordings.keys();
  return all;
}

// An *identified* object is a global or a fresh object. Two different ones never overlap.
bool ModRef::is_identified(Anchor object) const {
  return object.global ? module_.globals[object.global].kind != GlobalKind::Alias
                       : is_fresh(object);
}

// Whether a call's summary says that it leaves the location alone. `rw_collect` leaves all of the
// program's memory alone, but does write the runtime's own globals, such as the flag that polls
// read.
bool ModRef::is_invisible(ValueId instruction, const MemoryLocation& location) const {
  if (!function_[instruction].is_call()) return false;
  const Summary summary = summaries_.of_call(function_, instruction);
  const GlobalId global = location.object.global;
  const bool may_be_its_own = summary.collects && global && !module_.globals[global].is_defined();
  return summary.is_invisible && !may_be_its_own;
}

// The provider that can tell that two locations have no byte in common when `at` runs, or Nobody.
Provider ModRef::separate(const MemoryLocation& a, const MemoryLocation& b, ValueId at) const {
  if (are_disjoint(a, b)) {
    return function_[at].is_call() ? Provider::ArgumentExtents : Provider::DisjointOffsets;
  }
  if (!a.object || !b.object || a.object == b.object) return Provider::Nobody;
  // A parameter was there before any fresh object, and so can't point to one.
  const auto is_parameter = [&](Anchor object) { return function_.is_parameter(object.value); };
  if ((is_identified(a.object) && is_identified(b.object)) ||
      (is_fresh(a.object) && is_parameter(b.object)) ||
      (is_fresh(b.object) && is_parameter(a.object))) {
    return Provider::DistinctObjects;
  }
  return is_private(a.object, at) || is_private(b.object, at) ? Provider::FreshObject
                                                              : Provider::Nobody;
}

// The providers are asked in order of cost, the cheapest first.
ModRefAnswer ModRef::query(ValueId instruction, const MemoryLocation& location,
                           Access asked) const {
  const auto settled_by = [](Provider provider) { return ModRefAnswer{Access::None, provider}; };
  if (is_invisible(instruction, location)) return settled_by(Provider::KnownCall);

  const Footprint footprint = find_footprint(module_, summaries_, function_, instruction);
  asked = asked & footprint.total();
  if (asked == Access::None) return settled_by(Provider::Attributes);

  const GlobalId global = location.object.global;
  if ((global && module_.globals[global].is_constant) ||
      metadata_.is_immutable(location.annotations)) {
    asked = asked & Access::Read;
  }
  if (asked == Access::None) return settled_by(Provider::Immutable);

  // An ordered access lets other threads' writes through, and its metadata says nothing of those.
  const Value& value = function_[instruction];
  const AnnotationsId own = is_ordered(value.ordering) ? AnnotationsId{} : value.annotations;
  if (metadata_.types_differ(own, location.annotations)) return settled_by(Provider::Types);
  if (metadata_.scopes_differ(own, location.annotations)) return settled_by(Provider::Scopes);

  // The rest compare addresses, and every part of the footprint must be ruled out. If that takes
  // several providers, the last one gets the credit.
  ModRefAnswer answer;
  const auto consider = [&](Access access, Provider provider) {
    if ((access & asked) == Access::None) return;
    if (provider == Provider::Nobody) answer.access = answer.access | (access & asked);
    answer.provider = provider;
  };
  for (const Footprint::Part& part : footprint.parts) {
    consider(part.access, separate(part.location, location, instruction));
  }
  consider(footprint.elsewhere,
           is_private(location.object, instruction) ? Provider::FreshObject : Provider::Nobody);
  if (answer.access != Access::None) answer.provider = Provider::Nobody;
  return answer;
}

// Each part of the footprint of `other` is a location to ask about.
ModRefAnswer ModRef::query(ValueId instruction, ValueId other) const {
  if (is_invisible(other, {})) return {Access::None, Provider::KnownCall};
  Footprint touched = find_footprint(module_, summaries_, function_, other);
  touched.parts.push_back({.access = touched.elsewhere});

  ModRefAnswer answer{Access::None, Provider::Attributes};
  for (Footprint::Part& part : touched.parts) {
    if (part.access == Access::None) continue;
    part.location.annotations = function_[other].annotations;
    // An object that is private at `instruction` may escape afterwards, and `other` may be given
    // it under another name. So unless we know which object this is, it could be any.
    if (precedes(instruction, other) && !is_identified(part.location.object)) {
      part.location.object = {};
    }
    const ModRefAnswer one = query(instruction, part.location,
                                   part.access == Access::Read ? Access::Write : Access::ReadWrite);
    answer = {answer.access | one.access, one.provider};
  }
  if (answer.access != Access::None) answer.provider = Provider::Nobody;
  return answer;
}

}  // namespace rootwalk::passes
