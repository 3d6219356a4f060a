// The top level of a file: target, variables, aliases and function headers.

#include "ir/parser.h"
#include "ir/printer.h"
#include "ir/text/reader.h"

namespace rootwalk::ir {
namespace {

// Big-endian, or with plain pointers or references that are not 64 bits wide.
bool is_foreign_layout(std::string_view layout) {
  const std::string text = fmt::format("-{}", layout);
  for (const std::string_view pointer : {"-p:", "-p0:", "-p1:"}) {
    const std::size_t at = text.find(pointer);
    if (at != std::string::npos && text.compare(at + pointer.size(), 2, "64") != 0) return true;
  }
  return text.find("-E") != std::string::npos;
}

}  // namespace

Module parse(std::shared_ptr<const Source> source, Diagnostics& warnings) {
  Module module{.source = std::move(source)};
  Reader(module, warnings).read_module();
  return module;
}

void Reader::read_module() {
  while (!in_.at(TokenKind::End)) read_top_level();
  read_wanted_metadata();
  merge_attribute_groups();
  for (const auto& name : globals_) {
    if (!name.id || name.is_defined || name.is_called) continue;
    fail_at(module_.globals[name.id].position, "{} is not defined or declared",
            global_name(module_, name.id));
  }
}

void Reader::read_top_level() {
  if (in_.at(TokenKind::Global)) return read_variable_or_alias();
  if (in_.at(TokenKind::Local)) return read_type_definition();
  if (in_.at(TokenKind::Metadata)) return read_metadata_definition();
  if (in_.accept("define")) return read_function(true);
  if (in_.accept("declare")) return read_function(false);
  if (in_.accept("attributes")) return read_attribute_group();
  if (in_.accept("target")) return read_target();
  if (in_.accept("source_filename")) {
    in_.expect('=');
    in_.expect(TokenKind::String, "a file name");
  } else if (in_.at(TokenKind::Word) && in_.token().text.starts_with('$')) {
    // A comdat lets the linker drop duplicates; its members are weak symbols, which do as well.
    in_.advance();
    in_.accept(TokenKind::String);
    in_.expect('=');
    in_.expect("comdat");
    in_.expect(TokenKind::Word, "a kind of comdat");
  } else if (in_.accept(TokenKind::Summary)) {
    in_.expect('=');
    in_.expect(TokenKind::Label, "a kind of summary");
    in_.skip_group();
  } else {
    in_.fail_expecting("a function, global, type, attribute group or metadata");
  }
}

void Reader::read_target() {
  const bool is_triple = in_.accept("triple");
  if (!is_triple) in_.expect("datalayout");
  in_.expect('=');
  const Token value = in_.expect(TokenKind::String, "a string");
  (is_triple ? module_.triple : module_.data_layout) = value.text;
  if (is_triple && !value.text.empty() && !value.text.starts_with("x86_64") &&
      !value.text.starts_with("amd64")) {
    warn(value.position,
         fmt::format("the target '{}' is not x86-64; compiling for x86-64 Linux", value.text));
  }
  if (!is_triple && is_foreign_layout(value.text)) {
    warn(value.position, "this data layout is ignored; pointers are 64 bits and little-endian");
  }
}

void Reader::warn(Position position, std::string text) {
  warnings_.push_back({Severity::Warning, position, std::move(text)});
}

GlobalId Reader::mention_global(const Token& name, std::uint32_t address_space) {
  GlobalId& id = globals_[name].id;
  if (!id) {
    id = module_.globals.add({.name = std::string(name.text),
                              .position = name.position,
                              .address_space = address_space});
  }
  if (module_.globals[id].address_space != address_space) {
    fail_at(name.position, "{} is in address space {} here, but in {} elsewhere",
            global_name(module_, id), address_space, module_.globals[id].address_space);
  }
  return id;
}

GlobalId Reader::define_global(const Token& name, Global global) {
  const GlobalId id = mention_global(name, global.address_space);
  GlobalName& known = globals_[name];
  if (known.is_defined) fail_at(name.position, "{} is defined twice", global_name(module_, id));
  known.is_defined = true;
  if (known.is_called) global.type = module_.globals[id].type;
  global.name = std::move(module_.globals[id].name);
  global.position = name.position;
  module_.globals[id] = std::move(global);
  return id;
}

// Linkage, visibility and their like. Returns whether a linkage was given.
bool Reader::read_linkage(Global& global) {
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
bool Reader::read_placement(Global& global) {
  if (in_.accept("section")) {
    global.section = in_.expect(TokenKind::String, "a section name").text;
  } else if (in_.accept("align")) {
    global.alignment = read_alignment();
  } else if (in_.accept("partition") || in_.accept("code_model")) {
    in_.expect(TokenKind::String, "a string");
  } else if (in_.accept("comdat")) {
    if (in_.at('(')) in_.skip_group();
  } else {
    return false;
  }
  return true;
}

void Reader::read_variable_or_alias() {
  const Token name = in_.expect(TokenKind::Global, "a name");
  in_.expect('=');
  Global global;
  const bool is_declaration = read_linkage(global) && (global.linkage == Linkage::External ||
                                                       global.linkage == Linkage::ExternWeak);
  global.address_space = read_address_space();
  in_.accept("externally_initialized");
  if (in_.accept("alias")) {
    global.kind = GlobalKind::Alias;
    global.type = read_type();
    in_.expect(',');
    // An expression here goes without its type.
    global.initializer = in_.at(WordClass::Opcode) ? read_expression({}) : read_typed_constant();
    global.address_space = module_.types[module_.constants[global.initializer].type].address_space;
  } else {
    global.is_constant = in_.accept("constant");
    if (!global.is_constant && !in_.accept("global")) {
      in_.fail_expecting("'global', 'constant' or 'alias'");
    }
    global.type = read_member_type();
    if (!is_declaration) global.initializer = read_constant(global.type);
  }
  read_variable_properties(global);
  define_global(name, std::move(global));
}

void Reader::read_variable_properties(Global& global) {
  while (in_.accept(',')) {
    if (read_placement(global)) continue;
    if (in_.accept(TokenKind::Metadata)) {
      skip_metadata();
    } else if (in_.token().text.find("sanitize") != std::string_view::npos) {
      in_.advance();
    } else {
      in_.fail_expecting("a property of a global");
    }
  }
  begin_attributes();
  while (read_function_attribute()) continue;
}

CallingConvention Reader::read_convention() {
  if (!in_.at(TokenKind::Word) || !in_.at(WordClass::None)) return CallingConvention::C;
  if (in_.accept("fastcc") || in_.accept("tailcc")) return CallingConvention::Fast;
  if (in_.accept("coldcc")) return CallingConvention::Cold;
  if (in_.accept("ccc") || in_.accept("x86_64_sysvcc")) return CallingConvention::C;
  const Token word = in_.token();
  if (word.text.starts_with("cc") || word.text.ends_with("cc")) {
    in_.advance();
    const std::string_view number = in_.at(TokenKind::Number) ? in_.token().text : "";
    fail_at(word.position, "unsupported calling convention '{}{}'", word.text, number);
  }
  return CallingConvention::C;
}

void Reader::read_function(bool is_definition) {
  while (in_.accept(TokenKind::Metadata)) skip_metadata();
  Global global{.kind = GlobalKind::Function};
  read_linkage(global);
  global.convention = read_convention();
  begin_attributes();
  attributes_.result = read_value_attributes();
  const TypeId result = read_type();
  const Token name = in_.expect(TokenKind::Global, "a function name");
  const bool is_intrinsic = name.text.starts_with("llvm.");
  if (is_intrinsic && is_definition) fail_at(name.position, "an intrinsic cannot be defined");
  if (is_intrinsic) global.intrinsic = find_intrinsic(name.text).value_or(Intrinsic::None);

  begin_function();
  read_parameters(global, result, is_definition);
  read_function_properties(global);
  global.attributes = finish_attributes();
  // Any other intrinsic is an instruction, or dropped, or refused where it is called.
  if (is_intrinsic && global.intrinsic == Intrinsic::None) return;

  function_.global = define_global(name, std::move(global));
  if (!is_definition) return;
  while (in_.accept(TokenKind::Metadata)) skip_metadata();
  read_body();
}

void Reader::read_parameters(Global& global, TypeId result, bool is_definition) {
  parameter_types_.clear();
  bool variadic = false;
  in_.expect('(');
  in_.list_until(')', [&] {
    const Position position = in_.position();
    if (variadic) fail_at(position, "nothing can follow '...'");
    variadic = in_.accept("...");
    if (variadic && is_definition) {
      fail_at(position, "unsupported definition of a variadic function");
    }
    if (variadic) return;
    const TypeId type = read_value_type();
    read_parameter_attributes(parameter_types_.size());
    parameter_types_.push_back(type);
    const Token name = in_.at(TokenKind::Local) ? in_.expect(TokenKind::Local, "a name") : Token{};
    if (!is_definition) return;
    define_value({.opcode = Opcode::Parameter,
                  .type = type,
                  .position = name.position ? name.position : position},
                 name);
  });
  function_.parameter_count = function_.values.size();
  global.type = module_.types.function(result, parameter_types_, variadic);
}

void Reader::read_function_properties(Global& global) {
  while (true) {
    if (read_placement(global) || read_function_attribute()) continue;
    if (in_.accept("unnamed_addr") || in_.accept("local_unnamed_addr")) continue;
    if (in_.at("addrspace")) {
      global.address_space = read_address_space();
    } else if (in_.accept("gc")) {
      function_.gc = in_.expect(TokenKind::String, "the name of a collector").text;
    } else if (in_.accept("personality")) {
      const Position position = in_.position();
      function_.personality = read_typed_constant();
      if (module_.types[module_.constants[function_.personality].type].kind != TypeKind::Pointer) {
        fail_at(position, "unsupported personality: it is not a function");
      }
    } else {
      return;
    }
  }
}

}  // namespace rootwalk::ir
