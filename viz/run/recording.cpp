#include "viz/run/recording.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace rootwalk::viz {

// The page's script/types.js describes the same members.
NLOHMANN_JSON_SERIALIZE_ENUM(CollectionStep::Kind, {{CollectionStep::Kind::Frame, "frame"},
                                                    {CollectionStep::Kind::Read, "read"},
                                                    {CollectionStep::Kind::Rewrite, "rewrite"},
                                                    {CollectionStep::Kind::Copy, "copy"},
                                                    {CollectionStep::Kind::Scan, "scan"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Incident::Kind, {{Incident::Kind::Deoptimize, "deoptimize"},
                                              {Incident::Kind::Patch, "patch"},
                                              {Incident::Kind::Throw, "throw"},
                                              {Incident::Kind::Catch, "catch"},
                                              {Incident::Kind::Stale, "stale"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site::Location, place, name, value, is_deopt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, address, name, function, instruction, line, mark, record,
                                   locations)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedRoot, kind, base_location, derived_location, lane,
                                   base_slot, derived_slot, base, derived, new_base, new_derived)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedFrame, site, roots, root_count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedObject, serial, address, copy, field_count, word_count,
                                   fields, new_fields, data)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CollectionStep, kind, owner, part)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Collection, number, cause, is_finished, frames, objects, steps,
                                   frame_count, object_count, copy_count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Incident, kind, collections_before, site, other, pointer, values,
                                   is_use, collection, location, stack, stack_then)

void to_json(nlohmann::json& json, const Recording& recording) {
  json = {{"sites", recording.sites},
          {"collections", recording.collections},
          {"incidents", recording.incidents},
          {"collection_count", recording.collection_count},
          {"incident_count", recording.incident_count},
          {"refusal", recording.refusal},
          {"ending", recording.ending},
          {"has_failed", recording.has_failed},
          {"output", recording.output},
          {"errors", recording.errors}};
}

std::uint32_t interest(const Collection& collection) {
  // More roots or objects than this add nothing, and a derived pointer is worth as much as both.
  constexpr std::uint32_t enough = 4;
  std::uint32_t roots = 0;
  bool has_derived = false;
  for (const RecordedFrame& frame : collection.frames) {
    for (const RecordedRoot& root : frame.roots) {
      if (root.base != 0) ++roots;
      if (root.derived != root.base) has_derived = true;
    }
  }
  return (has_derived ? 2 * enough : 0) + std::min(roots, enough) +
         std::min<std::uint64_t>(collection.copy_count, enough);
}

std::string as_part(const Recording& news) { return nlohmann::json(news).dump() + '\n'; }

Recording from_parts(std::string_view parts) {
  Recording whole;
  while (!parts.empty()) {
    const std::string_view line = parts.substr(0, parts.find('\n'));
    parts.remove_prefix(std::min(parts.size(), line.size() + 1));
    const nlohmann::json part = nlohmann::json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!part.is_object()) break;
    const auto extend = [&](auto& list, const char* key) {
      for (const nlohmann::json& item : part.at(key)) item.get_to(list.emplace_back());
    };
    extend(whole.sites, "sites");
    extend(whole.collections, "collections");
    extend(whole.incidents, "incidents");
    part.at("collection_count").get_to(whole.collection_count);
    part.at("incident_count").get_to(whole.incident_count);
    part.at("refusal").get_to(whole.refusal);
  }
  return whole;
}

}  // namespace rootwalk::viz
