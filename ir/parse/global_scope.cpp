#include "ir/parse/global_scope.h"

#include <string>
#include <utility>

#include "ir/fail.h"
#include "ir/printer.h"

namespace rootwalk::ir {

GlobalId GlobalScope::mention(const Token& name, std::uint32_t address_space) {
  GlobalId& id = names_[name].id;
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

GlobalId GlobalScope::define(const Token& name, Global global) {
  const GlobalId id = mention(name, global.address_space);
  Known& known = names_[name];
  if (known.is_defined) fail_at(name.position, "{} is defined twice", global_name(module_, id));
  known.is_defined = true;
  if (known.is_called) global.type = module_.globals[id].type;
  global.name = std::move(module_.globals[id].name);
  global.position = name.position;
  module_.globals[id] = std::move(global);
  return id;
}

// An intrinsic takes its signature from its first call. LLVM lets one name go without the suffixes
// that spell its types, so a later call may differ; that one gets a declaration of its own.
GlobalId GlobalScope::called_intrinsic(Token name, TypeId signature) {
  if (names_[name].is_called && module_.globals[names_[name].id].type != signature) {
    static_cast<Name&>(name) = in_.keep(fmt::format("{}.{}", name.text, signature.index));
  }
  const GlobalId id = mention(name, 0);
  if (!std::exchange(names_[name].is_called, true)) {
    Global& global = module_.globals[id];
    global.kind = GlobalKind::Function;
    global.type = signature;
    global.intrinsic = find_intrinsic(name.text).value_or(Intrinsic::None);
    if (global.intrinsic == Intrinsic::None || global.initializer) {
      fail_at(name.position, "@{} cannot be called like this", name.text);
    }
  }
  return id;
}

void GlobalScope::require_all_defined() const {
  for (const Known& known : names_) {
    if (!known.id || known.is_defined || known.is_called) continue;
    fail_at(module_.globals[known.id].position, "{} is not defined or declared",
            global_name(module_, known.id));
  }
}

}  // namespace rootwalk::ir
