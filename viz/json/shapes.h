// The pieces of JSON that several stages share.
//
// The library takes long to compile, so the writers are kept to two files, and these are inline.
#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <span>
#include <utility>
#include <vector>

#include "viz/accounts/shown_function.h"
#include "viz/code/code_block.h"

namespace rootwalk::viz {

using Json = nlohmann::ordered_json;

inline Json index_or_null(std::uint32_t index) { return index == no_index ? Json() : Json(index); }

// What `convert` makes of each item. It leaves an item out by giving null.
template <class Items, class Convert>
Json array_of(const Items& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) {
    Json converted = convert(item);
    if (!converted.is_null()) array.push_back(std::move(converted));
  }
  return array;
}

// Every mention of an IR value has this one form.
inline Json value_json(const ShownFunction& shown, ir::ValueId id) {
  if (!id) return nullptr;
  return {{"name", shown.name(id)},
          {"id", id.is_local() ? Json(id.index) : Json()},
          {"source", index_or_null(shown.source(id).index)}};
}

inline Json values_json(const ShownFunction& shown, std::span<const ir::ValueId> ids) {
  return array_of(ids, [&](ir::ValueId id) { return value_json(shown, id); });
}

inline Json line_json(const ShownFunction& shown, ir::ValueId id) {
  return shown.line(id) ? Json(shown.line(id)) : Json();
}

inline Json blocks_json(const ShownFunction& shown, const std::vector<CodeBlock>& blocks) {
  const auto instruction = [&](const CodeLine& line) -> Json {
    const bool is_safepoint = line.look == Look::Safepoint;
    return {{"text", plain(line.text)},
            {"value", value_json(shown, line.value)},
            {"line", line_json(shown, line.value)},
            {"safepoint", is_safepoint ? Json(shown.safepoint_number(line.value)) : Json()}};
  };
  return array_of(blocks, [&](const CodeBlock& block) -> Json {
    return {{"id", block.number},
            {"name", block.heading.front().text},
            {"successors", array_of(block.exits, [](const auto& exit) { return exit.target; })},
            {"instructions", array_of(block.lines, instruction)}};
  });
}

}  // namespace rootwalk::viz
