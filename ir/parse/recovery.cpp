// Reading a module that we can't compile, for `rootwalk check`.
//
// Most of what is unsupported has no bearing on references, and a *lenient* reader stands something
// in for it: inline assembly, for one, is read as a call of an unknown leaf.
// Such a module is good for analysis only. Where that won't do, the function or the global is left
// out, and the rest of the module takes it for one that is defined elsewhere.

#include <algorithm>
#include <array>
#include <utility>

#include "ir/input.h"
#include "ir/parse/reader.h"
#include "ir/printer.h"
#include "ir/prose.h"

namespace rootwalk::ir {
namespace {

bool is_refusal(const Error& error) {
  return std::string_view(error.what()).starts_with("unsupported");
}

// Whether the next token is the first on its line, and one that starts a function, a global or the
// like.
bool at_top_level(const Reader& reader) {
  constexpr std::array<std::string_view, 6> words = {"define", "declare", "attributes",
                                                     "target", "module",  "source_filename"};
  const Lexer& in = reader.in;
  if (in.at(TokenKind::End)) return true;
  if (in.at(TokenKind::Word) && std::ranges::count(words, in.token().text) != 0) return true;
  const std::string& text = reader.module.source->text();
  const std::size_t before = text.find_last_not_of(" \t", in.position().index - 1);
  return before != std::string::npos && (text[before] == '\n' || text[before] == '\r') &&
         std::string_view("@%!$^").find(text[in.position().index]) != std::string_view::npos;
}

}  // namespace

void call_unknown_leaf(Reader& reader) {
  reader.written.callee = reader.module.zero(types::pointer);
  reader.written.attributes.function.add(Attribute::GcLeaf);
}

void skip_definition(Reader& reader, Position start, const Error& error) {
  if (!reader.in.is_lenient || !is_refusal(error)) throw Error(error.diagnostics());
  reader.statepoints.clear();
  reader.projections.clear();
  reader.types.in_definition = false;
  for (const auto& type : reader.types.named) {
    if (type.is_being_read) reader.types.named[type.name].is_being_read = false;
  }

  Lexer& in = reader.in;
  in.seek(start);
  const bool is_function = in.at("define") || in.at("declare");
  while (is_function && !in.at(TokenKind::Global)) in.skip_group();
  const Token name = in.at(TokenKind::Global) ? in.token() : Token{};
  do in.skip_group();
  while (!at_top_level(reader));
  if (name) reader.globals[name].is_defined = true;
  // A type or a declaration matters only to the definitions that use it, which are skipped in turn.
  const bool is_definition = reader.module.source->text().compare(start.index, 6, "define") == 0;
  if (name && (is_definition || !is_function)) {
    reader.skipped.push_back({"@" + spell_name(name.text), error.diagnostics()[0]});
  }
}

namespace {

// An alias of what was left out is defined elsewhere too.
void declare_what_was_skipped(Module& module) {
  for (Global& global : module.globals) {
    if (!global.type) global.type = types::i8;
    if (global.kind != GlobalKind::Alias) continue;
    const GlobalId target = module.constants[global.initializer].global;
    if (target && !module.globals[target].is_defined()) {
      global.kind = GlobalKind::Variable;
      global.initializer = {};
    }
  }
}

}  // namespace

Module parse_for_checking(std::shared_ptr<const Source> source, Diagnostics& warnings,
                          std::vector<Skipped>& skipped) {
  Module module{.source = std::move(source)};
  Reader reader{module, warnings};
  reader.in.is_lenient = true;
  read_module(reader);
  skipped = std::move(reader.skipped);
  declare_what_was_skipped(module);

  std::vector<bool> is_kept;
  for (const Function& function : module.functions) {
    try {
      verify(module, function);
      is_kept.push_back(true);
    } catch (const Error& error) {
      if (!is_refusal(error)) throw;
      skipped.push_back({global_name(module, function.global), error.diagnostics()[0]});
      is_kept.push_back(false);
    }
  }
  Table<FunctionId, Function> functions = std::exchange(module.functions, {});
  for (const FunctionId id : functions.ids()) {
    FunctionId& body = module.globals[functions[id].global].body;
    body = is_kept[id.index] ? module.functions.add(std::move(functions[id])) : FunctionId{};
  }
  declare_what_was_skipped(module);
  verify_globals(module);
  return module;
}

}  // namespace rootwalk::ir
