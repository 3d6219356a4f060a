#include "viz/accounts/calls_in_focus.h"

#include <fmt/core.h>

#include "ir/printer.h"

namespace rootwalk::viz {

using passes::ObjectId;

CallsInFocus::CallsInFocus(const ShownFunction& shown)
    : account(*shown.compilation.calls),
      id(shown.focus.function),
      function(account.module.functions[id]) {
  const auto in_focus = [&](ir::ValueId value) {
    const bool is_parameter = function.is_parameter(value);
    return shown.in_focus(is_parameter ? ir::entry_block : function[value].block);
  };
  for (const passes::CallSite& site : account.graph.calls_in(id)) {
    if (in_focus(site.site.value)) sites.push_back(&site);
  }
  for (const passes::LoadDecision& load : account.loads) {
    if (load.function == id && in_focus(load.load)) loads.push_back(&load);
  }
  for (const passes::CallPairQuery& pair : account.call_pairs) {
    if (pair.function == id && in_focus(pair.call)) pairs.push_back(&pair);
  }

  Table<ObjectId, bool> is_reached(account.points_to.objects().size());
  const auto reach = [&](std::span<const ObjectId> targets) {
    for (const ObjectId object : targets) {
      if (!is_reached[object]) objects.push_back(object);
      is_reached[object] = true;
    }
  };
  for (const ir::ValueId value : function.values.ids()) {
    const ir::Type& type =
        account.module.types[account.module.types.lane_type(function[value].type)];
    if (type.kind != ir::TypeKind::Pointer || !in_focus(value) || targets(value).empty()) continue;
    pointers.push_back(value);
    reach(targets(value));
  }
  for (std::size_t done = 0; done < objects.size();) {  // It grows meanwhile.
    reach(account.points_to.contents(objects[done++]));
  }
}

std::string CallsInFocus::name(ir::GlobalId global) const {
  return ir::global_name(account.module, global);
}

std::string CallsInFocus::name(ObjectId object) const {
  const passes::ObjectOrigin& origin = account.points_to.objects()[object];
  if (origin.global) return name(origin.global);
  if (!origin.site.function) return "unknown";
  const ir::Function& maker = account.module.functions[origin.site.function];
  return fmt::format("{} in {}", ir::source_name(account.module, maker, origin.site.value),
                     name(maker.global));
}

std::span<const ObjectId> CallsInFocus::targets(ir::ValueId pointer) const {
  return account.points_to.targets({id, pointer});
}

std::string CallsInFocus::path_to_collection(ir::GlobalId global) const {
  return passes::describe_path(account.module, account.graph, global);
}

}  // namespace rootwalk::viz
