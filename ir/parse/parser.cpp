// The parser: recursive descent, in one pass over the text. This file reads the top level, which is
// the target, variables, aliases and function headers. Each other part of the grammar has a reader
// of its own.
//
// Almost anything may be used before it is defined, and each kind of name has its own answer:
//   globals           get their id at the first mention (global_scope.h);
//   values, blocks    are stand-ins until the function ends (function_builder.h);
//   named types       are looked for further on, and read at once (types.h);
//   attribute groups  are merged into the lists that name them when the file ends (attributes.h);
//   metadata          is skipped, and the little that is wanted is read at the end (metadata.h).

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/data_layout.h"
#include "ir/fail.h"
#include "ir/parse/body.h"
#include "ir/parse/context.h"
#include "ir/parse/modifiers.h"
#include "ir/parser.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// See TailMarker::Guaranteed. A call with deopt state needs its record, and so its frame.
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

class ModuleReader {
 public:
  explicit ModuleReader(ParseContext& context)
      : context_(context), in_(context.in), module_(context.module), bodies_(context) {}

  void read_top_level();
  void finish();

 private:
  enum class Form : std::uint8_t { Declaration, Definition };

  void read_target();
  std::string read_comdat_name();
  void read_comdat();
  bool read_linkage(Global& global);
  bool read_placement(Global& global, std::string_view name);
  void read_variable_or_alias();
  void read_variable_properties(Global& global, std::string_view name);
  void read_function(Form form);
  TypeId read_parameters(TypeId result, Form form);
  void read_function_properties(Global& global, std::string_view name);

  ParseContext& context_;
  Lexer& in_;
  Module& module_;
  BodyReader bodies_;
  WrittenAttributes attributes_;  // Of the global being read.
  Position layout_position_;
  std::set<std::string> comdats_kept_by_all_;
};

void ModuleReader::read_top_level() {
  if (in_.at(TokenKind::Global)) return read_variable_or_alias();
  if (in_.at(TokenKind::Local)) return context_.types.read_definition();
  if (in_.at(TokenKind::Metadata)) return context_.metadata.read_definition();
  if (in_.accept("define")) return read_function(Form::Definition);
  if (in_.accept("declare")) return read_function(Form::Declaration);
  if (in_.accept("attributes")) return context_.attributes.read_group();
  if (in_.accept("target")) return read_target();
  if (in_.accept("source_filename")) {
    in_.expect('=');
    in_.expect(TokenKind::String, "a file name");
  } else if (in_.at(TokenKind::Word) && in_.token().text.starts_with('$')) {
    read_comdat();
  } else if (in_.accept(TokenKind::Summary)) {
    in_.expect('=');
    in_.expect(TokenKind::Label, "a kind of summary");
    in_.skip_group();
  } else {
    in_.fail_expecting("a function, global, type, attribute group or metadata");
  }
}

void ModuleReader::read_target() {
  const bool is_triple = in_.accept("triple");
  if (!is_triple) in_.expect("datalayout");
  in_.expect('=');
  const Token value = in_.expect(TokenKind::String, "a string");
  (is_triple ? module_.triple : module_.data_layout) = value.text;
  if (!is_triple) {
    layout_position_ = value.position;
  } else if (!is_for_x86_64(value.text)) {
    context_.warn(
        value.position,
        fmt::format("the target '{}' is not x86-64; compiling for x86-64 Linux", value.text));
  }
}

// `$name`, or `$"name"`.
std::string ModuleReader::read_comdat_name() {
  if (!in_.token().text.starts_with('$')) in_.fail_expecting("a comdat's name");
  const Token word = in_.expect(TokenKind::Word, "a comdat's name");
  if (word.text != "$") return std::string(word.text.substr(1));
  return std::string(in_.expect(TokenKind::String, "a comdat's name").text);
}

void ModuleReader::read_comdat() {
  std::string name = read_comdat_name();
  in_.expect('=');
  in_.expect("comdat");
  const Token kind = in_.expect(TokenKind::Word, "a kind of comdat");
  if (kind.text == "nodeduplicate") {
    comdats_kept_by_all_.insert(std::move(name));
  } else if (kind.text != "any") {
    fail_at(kind.position, "unsupported kind of comdat '{}': ELF has only 'any'", kind.text);
  }
}

// Linkage, visibility and their like. Returns whether a linkage was given.
bool ModuleReader::read_linkage(Global& global) {
  bool has_linkage = false;
  for (; in_.at(TokenKind::Word) && in_.at(WordClass::None); in_.advance()) {
    std::string_view word = in_.token().text;
    if (word == "linkonce") word = "weak";
    if (word == "linkonce_odr") word = "weak_odr";
    if (const auto linkage = find_spelling<Linkage>(linkage_names, word)) {
      global.linkage = *linkage;
      has_linkage = true;
    } else if (const auto visibility = find_spelling<Visibility>(visibility_names, word)) {
      global.visibility = *visibility;
    } else if (!word.starts_with("dso_") && !word.ends_with("unnamed_addr") &&
               word != "dllimport" && word != "dllexport") {
      break;
    }
  }
  return has_linkage;
}

// One of the properties that variables and functions share, if one comes next.
bool ModuleReader::read_placement(Global& global, std::string_view name) {
  if (in_.accept("section")) {
    global.section = in_.expect(TokenKind::String, "a section name").text;
  } else if (in_.accept("align")) {
    global.alignment = read_alignment(in_);
  } else if (in_.accept("partition") || in_.accept("code_model")) {
    in_.expect(TokenKind::String, "a string");
  } else if (in_.accept("comdat")) {
    global.comdat = name;
    if (in_.accept('(')) {
      global.comdat = read_comdat_name();
      in_.expect(')');
    }
  } else {
    return false;
  }
  return true;
}

void ModuleReader::read_variable_or_alias() {
  const Token name = in_.expect(TokenKind::Global, "a name");
  in_.expect('=');
  Global global;
  const bool is_declaration = read_linkage(global) && (global.linkage == Linkage::External ||
                                                       global.linkage == Linkage::ExternWeak);
  global.address_space = read_address_space(in_);
  in_.accept("externally_initialized");
  if (in_.accept("alias")) {
    global.kind = GlobalKind::Alias;
    global.type = context_.types.read();
    in_.expect(',');
    // An expression here goes without its type.
    global.initializer = in_.at(WordClass::Opcode) ? context_.constants.read_expression()
                                                   : context_.constants.read_with_type();
    global.address_space = module_.types[module_.constants[global.initializer].type].address_space;
  } else {
    global.is_constant = in_.accept("constant");
    if (!global.is_constant && !in_.accept("global")) {
      in_.fail_expecting("'global', 'constant' or 'alias'");
    }
    global.type = context_.types.read_for_memory();
    if (!is_declaration) global.initializer = context_.constants.read(global.type);
  }
  read_variable_properties(global, name.text);
  context_.globals.define(name, std::move(global));
}

void ModuleReader::read_variable_properties(Global& global, std::string_view name) {
  while (in_.accept(',')) {
    if (read_placement(global, name) || context_.metadata.skip_attachment()) continue;
    if (in_.token().text.find("sanitize") == std::string_view::npos) {
      in_.fail_expecting("a property of a global");
    }
    in_.advance();
  }
  attributes_.clear();
  while (context_.attributes.accept_for_function(attributes_)) continue;
}

void ModuleReader::read_function(Form form) {
  while (context_.metadata.skip_attachment()) continue;
  Global global{.kind = GlobalKind::Function};
  read_linkage(global);
  global.convention = read_convention(in_);
  attributes_.clear();
  attributes_.result = context_.attributes.read_for_result();
  const TypeId result = context_.types.read();
  const Token name = in_.expect(TokenKind::Global, "a function name");
  const bool is_intrinsic = name.text.starts_with("llvm.");
  if (is_intrinsic && form == Form::Definition)
    fail_at(name.position, "an intrinsic cannot be defined");
  global.intrinsic = find_intrinsic(name.text).value_or(Intrinsic::None);

  context_.builder.begin();
  global.type = read_parameters(result, form);
  read_function_properties(global, name.text);
  global.attributes = context_.attributes.intern(attributes_);
  // Any other intrinsic is an instruction, or dropped, or refused where it is called.
  if (is_intrinsic && global.intrinsic == Intrinsic::None) return;

  context_.builder.function().global = context_.globals.define(name, std::move(global));
  if (form == Form::Declaration) return;
  while (context_.metadata.skip_attachment()) continue;
  bodies_.read();
}

// Returns the function's signature.
TypeId ModuleReader::read_parameters(TypeId result, Form form) {
  std::vector<TypeId> parameters;
  bool variadic = false;
  in_.expect('(');
  in_.list_until(')', [&] {
    const Position start = in_.position();
    if (variadic) fail_at(start, "nothing can follow '...'");
    variadic = in_.accept("...");
    if (variadic && form == Form::Definition) {
      fail_at(start, "unsupported definition of a variadic function");
    }
    if (variadic) return;
    const TypeId type = context_.types.read_for_value();
    context_.attributes.read_for_parameter(attributes_, parameters.size());
    parameters.push_back(type);
    const Token name = in_.take(TokenKind::Local);
    if (form == Form::Declaration) return;
    const Position position = name ? name.position : start;
    context_.builder.define_value(
        {name, {.opcode = Opcode::Parameter, .type = type, .position = position}});
  });
  context_.builder.function().parameter_count = parameters.size();
  return module_.types.function(result, parameters, variadic);
}

void ModuleReader::read_function_properties(Global& global, std::string_view name) {
  Function& function = context_.builder.function();
  while (true) {
    if (read_placement(global, name) || context_.attributes.accept_for_function(attributes_))
      continue;
    if (in_.accept("unnamed_addr") || in_.accept("local_unnamed_addr")) continue;
    if (in_.at("addrspace")) {
      global.address_space = read_address_space(in_);
    } else if (in_.accept("gc")) {
      function.gc = in_.expect(TokenKind::String, "the name of a collector").text;
    } else if (in_.accept("personality")) {
      const Position position = in_.position();
      function.personality = context_.constants.read_with_type();
      if (module_.types[module_.constants[function.personality].type].kind != TypeKind::Pointer) {
        fail_at(position, "unsupported personality: it is not a function");
      }
    } else {
      return;
    }
  }
}

void ModuleReader::finish() {
  context_.metadata.read_wanted_nodes();
  module_.attribute_lists = context_.attributes.take_lists();
  context_.globals.require_all_defined();
  check_data_layout(module_, layout_position_);
  for (Global& global : module_.globals) {
    if (comdats_kept_by_all_.contains(global.comdat)) global.comdat.clear();
    // What one function says of a name is taken for the whole module, which is the safe side.
    const bool is_declared =
        global.kind == GlobalKind::Function && !global.body && global.intrinsic == Intrinsic::None;
    if (!is_declared || !context_.attributes.is_said_to_be_no_builtin(global.name)) continue;
    AttributeList attributes = module_.attribute_lists[global.attributes];
    attributes.function.add(Attribute::NoBuiltin);
    global.attributes = module_.attribute_lists.add(std::move(attributes));
  }
  for (Function& function : module_.functions) mark_guaranteed_tail_calls(module_, function);
}

}  // namespace

Module parse(std::shared_ptr<const Source> source, Diagnostics& warnings) {
  Module module{.source = std::move(source)};
  ParseContext context{module, warnings};
  ModuleReader reader(context);
  while (!context.in.at(TokenKind::End)) reader.read_top_level();
  reader.finish();
  return module;
}

}  // namespace rootwalk::ir
