#include "driver/commands/focus.h"

#include "driver/text/near_matches.h"
#include "ir/printer.h"
#include "ir/sorted.h"
#include "viz/accounts/shown_function.h"

namespace rootwalk::driver {
namespace {

// The name is spelled as in the IR. What is given may lack the sigil, the quotes, or both.
bool is_named(std::string_view name, char sigil, std::string_view given) {
  const auto fits = [&](std::string_view text) {
    return text == name || ir::spell_name(text) == name;
  };
  return fits(given) || (given.starts_with(sigil) && fits(given.substr(1)));
}

std::vector<viz::Focus> find_functions(const ir::Module& module, std::string_view wanted) {
  std::vector<viz::Focus> foci;
  std::vector<std::string> names;
  for (const ir::FunctionId id : module.functions.ids()) {
    if (!module.globals[module.functions[id].global].is_defined()) continue;
    names.push_back(function_name(module, id));
    if (wanted.empty() || is_named(ir::spell_name(names.back()), '@', wanted)) foci.push_back({id});
  }
  if (names.empty()) throw Error("there is nothing to show: the module defines no function");
  if (foci.empty()) throw Error(no_such("function", wanted, names));
  return foci;
}

}  // namespace

pipeline::Goal goal_for(const viz::Stage& shown) {
  return {shown.needs,
          shown.name == "calls" ? pipeline::Keep::Everything : pipeline::Keep::Accounts};
}

const std::string& function_name(const ir::Module& module, ir::FunctionId function) {
  return module.globals[module.functions[function].global].name;
}

std::vector<viz::Focus> find_foci(const pipeline::Compilation& compilation,
                                  std::string_view function, std::string_view block) {
  std::vector<viz::Focus> functions = find_functions(compilation.module, function);
  if (block.empty()) return functions;

  std::vector<viz::Focus> blocks;
  std::vector<std::string> names;
  for (const viz::Focus& focus : functions) {
    for (const auto& [name, id] : viz::named_blocks(compilation, focus.function)) {
      if (is_named(name, '%', block)) blocks.push_back({focus.function, id});
      names.push_back(name);
    }
  }
  if (!blocks.empty()) return blocks;
  sort_unique(names);
  throw Error(no_such("block", block, names));
}

std::vector<NamedValue> find_values(const pipeline::Compilation& compilation,
                                    std::string_view function, std::string_view value) {
  std::vector<NamedValue> found;
  std::vector<std::string> names;
  for (const viz::Focus& focus : find_functions(compilation.module, function)) {
    const viz::ShownFunction shown(compilation, focus);
    for (const ir::ValueId id : shown.function.values.ids()) {
      if (!shown.source(id) || shown.name(id).empty()) continue;
      names.push_back(shown.name(id).substr(1));
      if (!is_named(names.back(), '%', value)) continue;
      found.push_back({focus.function, shown.source(id)});
      break;
    }
  }
  if (!found.empty()) return found;
  sort_unique(names);
  throw Error(no_such("value", value, names));
}

}  // namespace rootwalk::driver
