// Reads what is attached to functions and instructions: attributes and metadata. Both name things
// that are usually defined at the end of the file, so both are finished only then.
//
// A list of attributes, such as `nounwind #0`, keeps the numbers of its groups, and the groups are
// merged into it at the end. Equal lists are stored once.
//
// Most metadata is debug information, which can outweigh the code. So a definition such as
// `!5 = !{...}` is only noted and skipped. If an instruction says `!tbaa !5`, the node is *wanted*,
// and at the end the reader goes back for it.

#include <algorithm>
#include <bit>
#include <optional>

#include "ir/input.h"
#include "ir/parse/reader.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// A quoted attribute means something only to code that looks for it. These are the ones that make
// LLVM 22's x86-64 back end emit a program that behaves otherwise, and that we don't implement.
constexpr std::string_view unsupported_string_attributes[] = {
    // Another frame or convention.
    "no_caller_saved_registers", "split-stack", "stackrealign", "thunk", "use-soft-float",
    // Calls, or runs of nops, that the program does not show.
    "fentry-call", "function-instrument", "instrument-function-entry",
    "instrument-function-entry-inlined", "instrument-function-exit",
    "instrument-function-exit-inlined", "patchable-function", "patchable-function-entry",
    "patchable-function-prefix", "trap-func-name", "xray-instruction-threshold",
    // A section, as `#pragma clang section` names it.
    "bss-section", "data-section", "implicit-section-name", "relro-section", "rodata-section",
    // For its NVPTX back end: how a kernel is launched.
    "nvvm.blocksareclusters", "nvvm.cluster_dim", "nvvm.reqntid"};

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

// Like LLVM, ignores a statepoint's id or size that is not a decimal number.
void read_string_attribute(Reader& reader, AttributeList* list) {
  Lexer& in = reader.in;
  const Token key = in.expect(TokenKind::String, "an attribute");
  const std::string_view value =
      in.accept('=') ? in.expect(TokenKind::String, "the attribute's value").text : "";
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
    if (reader.module.target == Target::X64) read_processor(key.position, value, list->function);
  } else if (key.text == "no-builtins") {
    reader.attributes.has_no_builtins = true;
  } else if (constexpr std::string_view lead = "no-builtin-"; key.text.starts_with(lead)) {
    reader.attributes.no_builtin_names.emplace(key.text.substr(lead.size()));
  } else if (is_among(unsupported_string_attributes, key.text)) {
    if (value != "false" && value != "0" && value != "xray-never" && !reader.in.is_lenient) {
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

void read_flag(Reader& reader, Attributes& attributes, TypeId pointee) {
  Lexer& in = reader.in;
  const auto attribute = static_cast<Attribute>(in.token().keyword.value);
  in.advance();
  attributes.add(attribute);
  if (attribute != Attribute::ByVal && attribute != Attribute::StructReturn) return;
  if (pointee && !in.at('(')) {
    attributes.pointee = pointee;
    return;
  }
  in.expect('(');
  attributes.pointee = read_memory_type(reader);
  in.expect(')');
}

void restrict_to(MemoryEffects& effects, MemoryEffects most) {
  effects = {effects.arguments & most.arguments, effects.inaccessible & most.inaccessible,
             effects.other & most.other};
}

MemoryEffects read_memory_effects(Reader& reader) {
  Lexer& in = reader.in;
  MemoryEffects effects{Access::None, Access::None, Access::None};
  do {
    const std::string_view location = in.take(TokenKind::Label).text;
    const auto access = access_names.find(in.token().text);
    if (!access) in.fail_expecting("'none', 'read', 'write' or 'readwrite'");
    in.advance();
    if (location.empty()) {
      effects = {*access, *access, *access};
    } else if (location == "argmem") {
      effects.arguments = *access;
    } else if (location == "inaccessiblemem") {
      effects.inaccessible = *access;
    } else {
      effects.other = effects.other | *access;
    }
  } while (in.accept(','));
  return effects;
}

void read_property(Reader& reader, Attributes& attributes, bool of_function, TypeId& pointee) {
  Lexer& in = reader.in;
  const std::string_view word = in.token().text;
  in.advance();
  if (word == "align") {
    const bool in_brackets = !in.accept('=') && in.accept('(');
    attributes.alignment = read_alignment(in);
    if (in_brackets) in.expect(')');
  } else if (const auto access = access_attribute_names.find(word)) {
    const Access elsewhere = of_function ? *access : Access::ReadWrite;
    restrict_to(attributes.memory, {*access, elsewhere, elsewhere});
  } else if (word.ends_with("memonly")) {
    MemoryEffects most{Access::None, Access::None, Access::None};
    if (word.ends_with("argmemonly")) most.arguments = Access::ReadWrite;
    if (word.starts_with("inaccessible")) most.inaccessible = Access::ReadWrite;
    restrict_to(attributes.memory, most);
  } else {
    in.expect('(');
    if (word == "memory") {
      restrict_to(attributes.memory, read_memory_effects(reader));
    } else if (word == "dereferenceable") {
      attributes.dereferenceable = in.expect_unsigned("a number of bytes");
    } else if (word == "elementtype") {
      pointee = read_type(reader);
    } else if (word == "captures") {
      if (in.accept("none") && in.at(')')) attributes.add(Attribute::NoCapture);
      while (!in.at(')')) in.skip_group();
    }
    in.expect(')');
  }
}

// One attribute. `list` is given if `attributes` are those of its function. `pointee` is what a
// parameter points to: a bare `byval` takes it from a typed pointer, and `elementtype` sets it.
bool accept_attribute(Reader& reader, Attributes& attributes, AttributeList* list,
                      TypeId& pointee) {
  Lexer& in = reader.in;
  if (in.at(WordClass::Attribute)) {
    read_flag(reader, attributes, pointee);
  } else if (in.at(WordClass::Property)) {
    read_property(reader, attributes, /*of_function=*/list != nullptr, pointee);
  } else if (in.at(TokenKind::String)) {
    read_string_attribute(reader, list);
  } else if (in.accept(WordClass::Harmless) ||
             (in.is_lenient && in.accept_unsupported_attribute())) {
    if (in.at('(') || in.accept('=')) in.skip_group();
  } else {
    return false;
  }
  return true;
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

// If one function says "no-builtin-memcpy", we trust no call of `memcpy` in the whole module to be
// the C library's. That errs on the safe side.
void mark_no_builtins(Module& module, const AttributeLists& said) {
  for (Global& global : module.globals) {
    const bool is_declared =
        global.kind == GlobalKind::Function && !global.body && global.intrinsic == Intrinsic::None;
    if (!is_declared) continue;
    if (!said.has_no_builtins && !said.no_builtin_names.contains(global.name)) continue;
    AttributeList attributes = module.attribute_lists[global.attributes];
    attributes.function.add(Attribute::NoBuiltin);
    global.attributes = module.attribute_lists.add(std::move(attributes));
  }
}

bool names_node(const Token& token) {
  return token.kind == TokenKind::Metadata && (token.is_number() || is_numeral(token.text));
}

// Passes `!5`, `!{...}`, `!"text"` or `!DIThing(...)`.
void skip_node(Lexer& in) {
  in.accept("distinct");
  if (in.accept('!')) return in.skip_group();
  const bool is_mention = names_node(in.token());
  in.expect(TokenKind::Metadata, "metadata");
  if (!is_mention && in.at('(')) in.skip_group();
}

// Gives the next node an id, and leaves the reading for later.
MetadataId want_node(Reader& reader) {
  const Token mention = reader.in.token();
  skip_node(reader.in);
  MetadataId in_place;
  MetadataId& id = names_node(mention) ? reader.metadata.named[mention].id : in_place;
  if (!id) {
    id = reader.module.metadata.add({});
    reader.metadata.wanted.push_back({id, mention});
  }
  return id;
}

MetadataNode read_node(Reader& reader);

MetadataOperand read_node_operand(Reader& reader) {
  Lexer& in = reader.in;
  if (in.at(TokenKind::Metadata)) return {.node = want_node(reader)};
  if (in.accept("null")) return {};
  const Position start = in.position();
  if (!in.accept('!')) return {.constant = read_typed_constant(reader)};
  if (const Token string = in.take(TokenKind::String)) return {.string = std::string(string.text)};
  in.seek(start);
  return {.node = reader.module.metadata.add(read_node(reader))};
}

MetadataNode read_node(Reader& reader) {
  Lexer& in = reader.in;
  const Lexer::Level level = in.descend();
  MetadataNode node{.distinct = in.accept("distinct")};
  if (!in.accept('!')) return node;
  in.expect('{');
  in.list_until('}', [&] { node.operands.push_back(read_node_operand(reader)); });
  return node;
}

}  // namespace

CallingConvention read_convention(Reader& reader) {
  Lexer& in = reader.in;
  if (!in.at(TokenKind::Word) || !in.at(WordClass::None)) return CallingConvention::C;
  if (in.accept("fastcc")) return CallingConvention::Fast;
  if (in.accept("tailcc")) return CallingConvention::Tail;
  if (in.accept("coldcc")) return CallingConvention::Cold;
  if (in.accept("ccc") || in.accept("x86_64_sysvcc")) return CallingConvention::C;
  if (reader.module.target == Target::Nvptx64) {
    if (in.accept("ptx_kernel")) return CallingConvention::Kernel;
    if (in.accept("ptx_device")) return CallingConvention::C;
  }
  const Token word = in.token();
  if (word.text.starts_with("cc") || word.text.ends_with("cc") || word.text.starts_with("ptx_")) {
    in.advance();
    const std::string_view number = in.at(TokenKind::Number) ? in.token().text : "";
    if (!in.is_lenient) {
      fail_at(word.position, "unsupported calling convention '{}{}'", word.text, number);
    }
    in.accept(TokenKind::Number);
  }
  return CallingConvention::C;
}

std::uint32_t read_alignment(Lexer& in) {
  const Position position = in.position();
  const std::uint32_t alignment = in.expect_unsigned("an alignment", limits::frame_bytes);
  if (!std::has_single_bit(alignment)) fail_at(position, "an alignment must be a power of two");
  return alignment;
}

Attributes read_result_attributes(Reader& reader) {
  Attributes attributes;
  TypeId pointee;
  while (accept_attribute(reader, attributes, nullptr, pointee)) continue;
  return attributes;
}

TypeId read_parameter_attributes(Reader& reader, WrittenAttributes& list, std::size_t index) {
  TypeId pointee = reader.types.last_pointee;
  // Most have none.
  if (reader.in.at(TokenKind::Local) || reader.in.at(TokenKind::Number)) return pointee;
  Attributes attributes;
  while (accept_attribute(reader, attributes, nullptr, pointee)) continue;
  if (attributes != Attributes{}) {
    list.parameters.resize(index);
    list.parameters.push_back(attributes);
  }
  return pointee;
}

bool accept_function_attribute(Reader& reader, WrittenAttributes& list) {
  Lexer& in = reader.in;
  TypeId pointee;
  if (!in.at(TokenKind::Hash)) return accept_attribute(reader, list.function, &list, pointee);
  const std::optional<std::uint64_t> group = numeral_value(in.token().text);
  if (!group) return false;  // A debug record.
  list.groups.push_back(*group);
  in.advance();
  return true;
}

void read_attribute_group(Reader& reader) {
  Lexer& in = reader.in;
  const std::optional<std::uint64_t> number = numeral_value(in.token().text);
  if (!number || !in.accept(TokenKind::Hash)) in.fail_expecting("a group number such as '#0'");
  in.expect('=');
  in.expect('{');
  AttributeList group;
  TypeId pointee;
  while (accept_attribute(reader, group.function, &group, pointee)) continue;
  if (!in.accept('}')) in.fail_expecting("an attribute or '}'");
  reader.attributes.groups[*number] = group;
}

AttributeListId intern_attributes(Reader& reader, const WrittenAttributes& list) {
  Table<AttributeListId, WrittenAttributes>& lists = reader.attributes.lists;
  if (list == lists[no_attributes]) return no_attributes;
  const auto is_same = [&](std::uint32_t at) { return lists[AttributeListId{at}] == list; };
  HashIndex& index = reader.attributes.index;
  const AttributeListId id{index.find_or_add(hash_of(list), lists.size(), is_same)};
  return id.index < lists.size() ? id : lists.add(list);
}

// As in LLVM, a group that is never defined is empty.
void finish_attributes(Reader& reader) {
  Table<AttributeListId, AttributeList> merged;
  for (WrittenAttributes& written : reader.attributes.lists) {
    AttributeList& list = written;
    for (const std::uint64_t number : written.groups) {
      const AttributeList& group = reader.attributes.groups[number];
      list.function.flags |= group.function.flags;
      restrict_to(list.function.memory, group.function.memory);
      if (group.statepoint_id) list.statepoint_id = group.statepoint_id;
      if (group.patch_bytes) list.patch_bytes = group.patch_bytes;
    }
    merged.add(std::move(list));
  }
  reader.module.attribute_lists = std::move(merged);
  mark_no_builtins(reader.module, reader.attributes);
}

void read_metadata_definition(Reader& reader) {
  Lexer& in = reader.in;
  const Token name = in.expect(TokenKind::Metadata, "a name");
  if (name.text == "nvvm.annotations" && reader.module.target == Target::Nvptx64) {
    fail_at(name.position, "unsupported: !nvvm.annotations; mark a kernel with 'ptx_kernel'");
  }
  in.expect('=');
  Position& body = reader.metadata.named[name].body;
  if (body && is_numeral(name.text)) fail_at(name.position, "!{} is defined twice", name.text);
  body = in.position();
  skip_node(in);
}

void read_attachment(Reader& reader, Value& value) {
  const std::string_view name = reader.in.expect(TokenKind::Metadata, "metadata").text;
  for (const AnnotationKind& kind : annotation_kinds) {
    if (kind.name != name) continue;
    if (!value.annotations) value.annotations = reader.module.annotations.add({});
    reader.module.annotations[value.annotations].*kind.field = want_node(reader);
    return;
  }
  skip_node(reader.in);
}

bool skip_attachment(Reader& reader) {
  if (!reader.in.accept(TokenKind::Metadata)) return false;
  skip_node(reader.in);
  return true;
}

void read_wanted_metadata(Reader& reader) {
  // Reading a node may want more.
  for (std::size_t next = 0; next < reader.metadata.wanted.size();) {
    const auto [id, mention] = reader.metadata.wanted[next++];
    const Position body =
        names_node(mention) ? reader.metadata.named[mention].body : mention.position;
    if (!body) fail_at(mention.position, "!{} is not defined", mention.text);
    reader.in.seek(body);
    MetadataNode node = read_node(reader);
    reader.module.metadata[id] = std::move(node);
  }
}

}  // namespace rootwalk::ir
