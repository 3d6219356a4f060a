// Reads the top level of a file: the target, variables, aliases and the headers of functions.
// `parse`, at the end, is where the parser starts; reader.h has the plan of the whole.

#include "ir/input.h"
#include "ir/parse/reader.h"
#include "ir/prose.h"
#include "ir/spelling.h"
#include "ir/variables.h"

namespace rootwalk::ir {
namespace {

// What is read on the way, but can be acted on only when the file ends.
struct Postponed {
  Position data_layout;
  std::set<std::string> comdats_kept_by_all;  // `nodeduplicate`, which is like having no comdat.
  std::vector<Export> exports;
};

enum class Header : std::uint8_t { Declaration, Definition };

const Type& type_of_constant(const Module& module, ValueId constant) {
  return module.types[module.constants[constant].type];
}

void read_target(Reader& reader, Postponed& postponed) {
  Lexer& in = reader.in;
  const bool is_triple = in.accept("triple");
  if (!is_triple) in.expect("datalayout");
  in.expect('=');
  const Token value = in.expect(TokenKind::String, "a string");
  (is_triple ? reader.module.triple : reader.module.data_layout) = value.text;
  if (!is_triple) {
    postponed.data_layout = value.position;
  } else if (reader.module.target == Target::Nvptx64) {
    if (value.text.empty() || value.text.starts_with("nvptx64")) return;
    fail_at(value.position, "unsupported: a module for '{}' with --target=nvptx64", value.text);
  } else if (value.text.starts_with("nvptx") && !in.is_lenient) {
    fail_at(value.position,
            "unsupported: a module for '{}' on x86-64; 'build -c --target=nvptx64' makes PTX",
            value.text);
  } else if (!is_for_x86_64(value.text)) {
    reader.warn(
        Warning::ForeignTarget, value.position,
        fmt::format("the target '{}' is not x86-64; compiling for x86-64 Linux", value.text));
  }
}

// `$name`, or `$"name"`.
std::string read_comdat_name(Reader& reader) {
  Lexer& in = reader.in;
  if (!in.token().text.starts_with('$')) in.fail_expecting("a comdat's name");
  const Token word = in.expect(TokenKind::Word, "a comdat's name");
  if (word.text != "$") return std::string(word.text.substr(1));
  return std::string(in.expect(TokenKind::String, "a comdat's name").text);
}

void read_comdat(Reader& reader, Postponed& postponed) {
  Lexer& in = reader.in;
  std::string name = read_comdat_name(reader);
  in.expect('=');
  in.expect("comdat");
  const Token kind = in.expect(TokenKind::Word, "a kind of comdat");
  if (kind.text == "nodeduplicate") {
    postponed.comdats_kept_by_all.insert(std::move(name));
  } else if (kind.text != "any") {
    fail_at(kind.position, "unsupported kind of comdat '{}': ELF has only 'any'", kind.text);
  }
}

// Linkage, visibility and their like. Returns whether a linkage was given.
bool read_linkage(Reader& reader, Global& global) {
  Lexer& in = reader.in;
  bool has_linkage = false;
  for (; in.at(TokenKind::Word) && in.at(WordClass::None); in.advance()) {
    std::string_view word = in.token().text;
    if (word == "linkonce") word = "weak";
    if (word == "linkonce_odr") word = "weak_odr";
    if (const auto linkage = linkage_names.find(word)) {
      global.linkage = *linkage;
      has_linkage = true;
    } else if (const auto visibility = visibility_names.find(word)) {
      global.visibility = *visibility;
    } else if (!word.starts_with("dso_") && !word.ends_with("unnamed_addr") &&
               word != "dllimport" && word != "dllexport") {
      break;
    }
  }
  return has_linkage;
}

// One of the properties that variables and functions share, if one comes next.
bool read_placement(Reader& reader, Global& global, std::string_view name) {
  Lexer& in = reader.in;
  if (in.accept("section")) {
    global.section = in.expect(TokenKind::String, "a section name").text;
  } else if (in.accept("align")) {
    global.alignment = read_alignment(in);
  } else if (in.accept("partition") || in.accept("code_model")) {
    in.expect(TokenKind::String, "a string");
  } else if (in.accept("comdat")) {
    global.comdat = name;
    if (in.accept('(')) {
      global.comdat = read_comdat_name(reader);
      in.expect(')');
    }
  } else {
    return false;
  }
  return true;
}

void read_variable_properties(Reader& reader, Global& global, std::string_view name) {
  Lexer& in = reader.in;
  while (in.accept(',')) {
    if (read_placement(reader, global, name) || skip_attachment(reader)) continue;
    if (in.token().text.find("sanitize") == std::string_view::npos) {
      in.fail_expecting("a property of a global");
    }
    in.advance();
  }
  WrittenAttributes unused;
  while (accept_function_attribute(reader, unused)) continue;
}

void read_variable_or_alias(Reader& reader) {
  Lexer& in = reader.in;
  const Token name = in.expect(TokenKind::Global, "a name");
  in.expect('=');
  Global global;
  const bool is_declaration =
      read_linkage(reader, global) &&
      (global.linkage == Linkage::External || global.linkage == Linkage::ExternWeak);
  global.is_thread_local = in.accept("thread_local");
  if (global.is_thread_local) {
    if (in.at('(')) in.skip_group();  // Its model is only a hint.
    read_linkage(reader, global);
  }
  global.address_space = read_address_space(in);
  in.accept("externally_initialized");
  if (in.accept("alias")) {
    global.kind = GlobalKind::Alias;
    global.type = read_type(reader);
    in.expect(',');
    // An expression here goes without its type.
    global.initializer =
        in.at(WordClass::Opcode) ? read_constant_expression(reader) : read_typed_constant(reader);
    global.address_space = type_of_constant(reader.module, global.initializer).address_space;
  } else {
    global.is_constant = in.accept("constant");
    if (!global.is_constant && !in.accept("global")) {
      in.fail_expecting("'global', 'constant' or 'alias'");
    }
    global.type = read_memory_type(reader);
    if (!is_declaration) global.initializer = read_constant(reader, global.type);
  }
  read_variable_properties(reader, global, name.text);
  define_global(reader, name, std::move(global));
}

// Returns the function's signature.
TypeId read_parameters(Reader& reader, TypeId result, Header header,
                       WrittenAttributes& attributes) {
  Lexer& in = reader.in;
  std::vector<TypeId> parameters;
  bool variadic = false;
  in.expect('(');
  in.list_until(')', [&] {
    const Position start = in.position();
    if (variadic) fail_at(start, "nothing can follow '...'");
    variadic = in.accept("...");
    if (variadic) return;
    const TypeId type = read_value_type(reader);
    read_parameter_attributes(reader, attributes, parameters.size());
    parameters.push_back(type);
    const Token name = in.take(TokenKind::Local);
    if (header == Header::Declaration) return;
    const Position position = name ? name.position : start;
    reader.builder.define_value(
        {name, {.opcode = Opcode::Parameter, .type = type, .position = position}});
  });
  reader.builder.function().parameter_count = parameters.size();
  return reader.module.types.function(result, parameters, variadic);
}

void read_function_properties(Reader& reader, Global& global, std::string_view name,
                              WrittenAttributes& attributes) {
  Lexer& in = reader.in;
  Function& function = reader.builder.function();
  while (true) {
    if (read_placement(reader, global, name) || accept_function_attribute(reader, attributes)) {
      continue;
    }
    if (in.accept("unnamed_addr") || in.accept("local_unnamed_addr")) continue;
    if (in.at("addrspace")) {
      global.address_space = read_address_space(in);
    } else if (in.accept("gc")) {
      function.gc = in.expect(TokenKind::String, "the name of a collector").text;
    } else if (in.accept("personality")) {
      const Position position = in.position();
      function.personality = read_typed_constant(reader);
      if (type_of_constant(reader.module, function.personality).kind != TypeKind::Pointer) {
        fail_at(position, "unsupported personality: it is not a function");
      }
    } else {
      return;
    }
  }
}

void read_function(Reader& reader, Header header) {
  while (skip_attachment(reader)) continue;
  Global global{.kind = GlobalKind::Function};
  read_linkage(reader, global);
  global.convention = read_convention(reader);
  WrittenAttributes attributes;
  attributes.result = read_result_attributes(reader);
  const TypeId result = read_type(reader);
  const Token name = reader.in.expect(TokenKind::Global, "a function name");
  const bool is_intrinsic = names_intrinsic(reader.module, name.text);
  if (is_intrinsic && header == Header::Definition) {
    fail_at(name.position, "an intrinsic cannot be defined");
  }
  global.intrinsic = find_intrinsic(name.text).value_or(Intrinsic::None);

  reader.builder.begin();
  global.type = read_parameters(reader, result, header, attributes);
  read_function_properties(reader, global, name.text, attributes);
  global.attributes = intern_attributes(reader, attributes);
  // Any other intrinsic is an instruction, or dropped, or refused where it is called.
  if (is_intrinsic && global.intrinsic == Intrinsic::None) return;

  reader.builder.function().global = define_global(reader, name, std::move(global));
  if (header == Header::Declaration) return;
  while (skip_attachment(reader)) continue;
  read_body(reader);
}

void read_top_level(Reader& reader, Postponed& postponed) {
  Lexer& in = reader.in;
  if (in.at(TokenKind::Global)) return read_variable_or_alias(reader);
  if (in.at(TokenKind::Local)) return read_type_definition(reader);
  if (in.at(TokenKind::Metadata)) return read_metadata_definition(reader);
  if (in.accept("define")) return read_function(reader, Header::Definition);
  if (in.accept("declare")) return read_function(reader, Header::Declaration);
  if (in.accept("attributes")) return read_attribute_group(reader);
  if (in.accept("target")) return read_target(reader, postponed);
  if (in.accept("module")) return read_module_assembly(in, postponed.exports);
  if (in.accept("source_filename")) {
    in.expect('=');
    in.expect(TokenKind::String, "a file name");
  } else if (in.at(TokenKind::Word) && in.token().text.starts_with('$')) {
    read_comdat(reader, postponed);
  } else if (in.accept(TokenKind::Summary)) {
    in.expect('=');
    in.expect(TokenKind::Label, "a kind of summary");
    in.skip_group();
  } else {
    in.fail_expecting("a function, global, type, attribute group or metadata");
  }
}

// Finds the `tail` calls that must become jumps: see TailMarker. A statepoint or a call with deopt
// state never does, because its stack map record describes the caller's frame.
void mark_guaranteed_tail_calls(const Module& module, Function& function) {
  const Global& global = module.globals[function.global];
  if (global.convention != CallingConvention::Tail ||
      module.attribute_lists[global.attributes].function.has(Attribute::NoTailCalls)) {
    return;
  }
  for (const BlockId block : function.layout) {
    const std::vector<ValueId>& instructions = function.blocks[block].instructions;
    if (instructions.size() < 2) continue;
    const ValueId id = instructions[instructions.size() - 2];
    const ValueId last = instructions.back();
    if (function[id].opcode != Opcode::Call || function[last].opcode != Opcode::Return) continue;
    const std::span<const ValueId> returned = function.operands(last);
    const bool returns_result =
        returned.empty() ? module.types[function[id].type].scalar_count <= 1 : returned[0] == id;
    Call& call = function.calls[function[id].call];
    if (returns_result && call.tail == TailMarker::Tail && call.convention == global.convention &&
        !call.is_statepoint && !call.has_deopt && !call.has_transition) {
      call.tail = TailMarker::Guaranteed;
    }
  }
}

}  // namespace

void read_module(Reader& reader) {
  Module& module = reader.module;
  Postponed postponed;
  while (!reader.in.at(TokenKind::End)) {
    const Position start = reader.in.position();
    try {
      read_top_level(reader, postponed);
    } catch (const Error& error) {
      skip_definition(reader, start, error);
    }
  }

  read_wanted_metadata(reader);
  finish_attributes(reader);
  require_globals_defined(reader);
  require_addressed_blocks(reader);
  apply_exports(reader, postponed.exports);
  if (!reader.in.is_lenient) check_data_layout(module, postponed.data_layout);
  for (Global& global : module.globals) {
    if (postponed.comdats_kept_by_all.contains(global.comdat)) global.comdat.clear();
  }
  for (Function& function : module.functions) mark_guaranteed_tail_calls(module, function);
  if (reader.has_debug_records) bind_variables(module);
}

Module parse(std::shared_ptr<const Source> source, Diagnostics& warnings, Target target) {
  Module module{.source = std::move(source), .target = target};
  Reader reader{module, warnings};
  read_module(reader);
  return module;
}

}  // namespace rootwalk::ir
