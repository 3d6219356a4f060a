#include "ir/parse/attributes.h"

#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>

#include "ir/fail.h"
#include "ir/limits.h"
#include "ir/parse/modifiers.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// A quoted attribute means something only to code that looks for it. These are the ones that make
// LLVM 22's x86-64 back end emit a program that behaves otherwise, and that we don't implement.
constexpr std::string_view unsupported_string_attributes[] = {
    // Another frame or convention.
    "no_caller_saved_registers", "split-stack", "stackrealign", "thunk", "use-soft-float",
    // Calls or sleds that the program does not show.
    "fentry-call", "function-instrument", "instrument-function-entry",
    "instrument-function-entry-inlined", "instrument-function-exit",
    "instrument-function-exit-inlined", "patchable-function", "patchable-function-entry",
    "patchable-function-prefix", "trap-func-name", "xray-instruction-threshold",
    // A section, as `#pragma clang section` names it.
    "bss-section", "data-section", "implicit-section-name", "relro-section", "rodata-section"};

// The processors and features from before AVX. Any other may bring it along.
constexpr std::string_view without_avx[] = {
    "",      "generic", "x86-64", "x86-64-v2", "core2",   "penryn", "nehalem", "+64bit",
    "+cmov", "+crc32",  "+cx16",  "+cx8",      "+fxsr",   "+mmx",   "+popcnt", "+sahf",
    "+sse",  "+sse2",   "+sse3",  "+sse4.1",   "+sse4.2", "+ssse3", "+x87"};

bool is_among(std::span<const std::string_view> words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}

void read_processor(Position position, std::string_view names, Attributes& function) {
  for (const std::string_view name : split(names, ",")) {
    if (name == "-sse" || name == "-sse2" || name == "+soft-float") {
      fail_at(position, "unsupported target feature '{}': it changes how numbers are passed", name);
    }
    if (!name.starts_with('-') && !is_among(without_avx, name)) function.add(Attribute::Avx);
  }
}

void restrict_to(MemoryEffects& effects, MemoryEffects most) {
  effects = {effects.arguments & most.arguments, effects.inaccessible & most.inaccessible,
             effects.other & most.other};
}

std::uint64_t hash_of(const Attributes& attributes) {
  std::uint64_t hash = mix(0, attributes.flags);
  const MemoryEffects& memory = attributes.memory;
  for (const Access access : {memory.arguments, memory.inaccessible, memory.other}) {
    hash = mix(hash, static_cast<unsigned>(access));
  }
  hash = mix(hash, attributes.pointee.index);
  return mix(mix(hash, attributes.alignment), attributes.dereferenceable);
}

std::uint64_t hash_of(const WrittenAttributes& list) {
  std::uint64_t hash = mix(mix(0, hash_of(list.function)), hash_of(list.result));
  hash = mix(mix(hash, list.statepoint_id.value_or(0)), list.patch_bytes.value_or(0));
  for (const Attributes& parameter : list.parameters) hash = mix(hash, hash_of(parameter));
  for (const std::uint64_t group : list.groups) hash = mix(hash, group);
  return hash;
}

}  // namespace

void WrittenAttributes::clear() {
  function = result = {};
  parameters.clear();
  statepoint_id.reset();
  patch_bytes.reset();
  groups.clear();
}

Attributes AttributeReader::read_for_result() {
  Attributes attributes;
  pointee_ = {};
  while (accept(attributes, nullptr)) continue;
  return attributes;
}

TypeId AttributeReader::read_for_parameter(WrittenAttributes& list, std::size_t index) {
  pointee_ = types_.last_pointee();
  if (in_.at(TokenKind::Local) || in_.at(TokenKind::Number)) return pointee_;  // Most have none.
  Attributes attributes;
  while (accept(attributes, nullptr)) continue;
  if (attributes != Attributes{}) {
    list.parameters.resize(index);
    list.parameters.push_back(attributes);
  }
  return pointee_;
}

bool AttributeReader::accept_for_function(WrittenAttributes& list) {
  pointee_ = {};
  if (!in_.at(TokenKind::Hash)) return accept(list.function, &list);
  const std::optional<std::uint64_t> group = numeral_value(in_.token().text);
  if (!group) return false;  // A debug record.
  list.groups.push_back(*group);
  in_.advance();
  return true;
}

void AttributeReader::read_group() {
  const std::optional<std::uint64_t> number = numeral_value(in_.token().text);
  if (!number || !in_.accept(TokenKind::Hash)) in_.fail_expecting("a group number such as '#0'");
  in_.expect('=');
  in_.expect('{');
  AttributeList group;
  while (accept(group.function, &group)) continue;
  if (!in_.accept('}')) in_.fail_expecting("an attribute or '}'");
  groups_[*number] = group;
}

bool AttributeReader::accept(Attributes& attributes, AttributeList* list) {
  if (in_.at(WordClass::Attribute)) {
    read_flag(attributes);
  } else if (in_.at(WordClass::Property)) {
    read_property(attributes, /*of_function=*/list != nullptr);
  } else if (in_.at(TokenKind::String)) {
    read_string_attribute(list);
  } else if (in_.accept(WordClass::Harmless)) {
    if (in_.at('(') || in_.accept('=')) in_.skip_group();
  } else {
    return false;
  }
  return true;
}

void AttributeReader::read_flag(Attributes& attributes) {
  const auto attribute = static_cast<Attribute>(in_.token().keyword.value);
  in_.advance();
  attributes.add(attribute);
  if (attribute != Attribute::ByVal && attribute != Attribute::StructReturn) return;
  if (pointee_ && !in_.at('(')) {
    attributes.pointee = pointee_;
    return;
  }
  in_.expect('(');
  attributes.pointee = types_.read_for_memory();
  in_.expect(')');
}

void AttributeReader::read_property(Attributes& attributes, bool of_function) {
  const std::string_view word = in_.token().text;
  in_.advance();
  if (word == "align") {
    const bool in_brackets = !in_.accept('=') && in_.accept('(');
    attributes.alignment = read_alignment(in_);
    if (in_brackets) in_.expect(')');
  } else if (const auto access = find_spelling<Access>(access_attribute_names, word)) {
    const Access elsewhere = of_function ? *access : Access::ReadWrite;
    restrict_to(attributes.memory, {*access, elsewhere, elsewhere});
  } else if (word.ends_with("memonly")) {
    MemoryEffects most{Access::None, Access::None, Access::None};
    if (word.ends_with("argmemonly")) most.arguments = Access::ReadWrite;
    if (word.starts_with("inaccessible")) most.inaccessible = Access::ReadWrite;
    restrict_to(attributes.memory, most);
  } else {
    in_.expect('(');
    if (word == "memory") {
      restrict_to(attributes.memory, read_memory_effects());
    } else if (word == "dereferenceable") {
      attributes.dereferenceable = in_.expect_unsigned("a number of bytes");
    } else if (word == "elementtype") {
      pointee_ = types_.read();
    } else {  // captures
      if (in_.accept("none") && in_.at(')')) attributes.add(Attribute::NoCapture);
      while (!in_.at(')')) in_.skip_group();
    }
    in_.expect(')');
  }
}

MemoryEffects AttributeReader::read_memory_effects() {
  MemoryEffects effects{Access::None, Access::None, Access::None};
  do {
    const std::string_view place = in_.take(TokenKind::Label).text;
    const auto access = find_spelling<Access>(access_names, in_.token().text);
    if (!access) in_.fail_expecting("'none', 'read', 'write' or 'readwrite'");
    in_.advance();
    if (place.empty()) {
      effects = {*access, *access, *access};
    } else if (place == "argmem") {
      effects.arguments = *access;
    } else if (place == "inaccessiblemem") {
      effects.inaccessible = *access;
    } else {
      effects.other = effects.other | *access;
    }
  } while (in_.accept(','));
  return effects;
}

// Like LLVM, ignores a statepoint's id or size that is not a decimal number.
void AttributeReader::read_string_attribute(AttributeList* list) {
  const Token key = in_.expect(TokenKind::String, "an attribute");
  const std::string_view value =
      in_.accept('=') ? in_.expect(TokenKind::String, "the attribute's value").text : "";
  if (!list) return;
  if (key.text == "gc-leaf-function") {
    list->function.add(Attribute::GcLeaf);
  } else if (key.text == "deopt-lowering") {
    list->function.add(value == "live-in" ? Attribute::DeoptLiveIn : Attribute::DeoptLiveThrough);
  } else if (key.text == "frame-pointer") {
    if (value != "none") list->function.add(Attribute::FramePointer);
  } else if (key.text == "disable-tail-calls") {
    if (value == "true") list->function.add(Attribute::NoTailCalls);
  } else if (key.text == "no_callee_saved_registers") {
    list->function.add(Attribute::PreservesNothing);
  } else if (key.text == "target-cpu" || key.text == "target-features") {
    read_processor(key.position, value, list->function);
  } else if (key.text == "no-builtins") {
    has_no_builtins_ = true;
  } else if (constexpr std::string_view lead = "no-builtin-"; key.text.starts_with(lead)) {
    no_builtin_names_.emplace(key.text.substr(lead.size()));
  } else if (is_among(unsupported_string_attributes, key.text)) {
    if (value != "false" && value != "0" && value != "xray-never") {
      fail_at(key.position, "unsupported attribute \"{}\"", key.text);
    }
  } else if (key.text == "statepoint-id") {
    list->statepoint_id = numeral_value(value);
  } else if (key.text == "statepoint-num-patch-bytes" && is_numeral(value)) {
    const std::uint64_t bytes = numeral_value(value).value_or(UINT64_MAX);
    if (bytes > limits::sled_bytes) {
      fail_at(key.position, "a sled of {} patch bytes is over the limit of {}", value,
              limits::sled_bytes);
    }
    list->patch_bytes = bytes;
  }
}

AttributeListId AttributeReader::intern(const WrittenAttributes& list) {
  if (list == lists_[no_attributes]) return no_attributes;
  const auto is_same = [&](std::uint32_t at) { return lists_[AttributeListId{at}] == list; };
  const AttributeListId id{index_.find_or_add(hash_of(list), lists_.size(), is_same)};
  return id.index < lists_.size() ? id : lists_.add(list);
}

// As in LLVM, a group that is never defined is empty.
Table<AttributeListId, AttributeList> AttributeReader::take_lists() {
  Table<AttributeListId, AttributeList> merged;
  for (WrittenAttributes& written : lists_) {
    AttributeList& list = written;
    for (const std::uint64_t number : written.groups) {
      const AttributeList& group = groups_[number];
      list.function.flags |= group.function.flags;
      restrict_to(list.function.memory, group.function.memory);
      if (group.statepoint_id) list.statepoint_id = group.statepoint_id;
      if (group.patch_bytes) list.patch_bytes = group.patch_bytes;
    }
    merged.add(std::move(list));
  }
  return merged;
}

}  // namespace rootwalk::ir
