// A recording as JSON, whose members viz/explorer/script/recording.js describes.
#include "viz/run/recording.h"

#include <nlohmann/json.hpp>

#include "ir/prose.h"

namespace rootwalk::viz {

using Json = nlohmann::json;

NLOHMANN_JSON_SERIALIZE_ENUM(CollectionStep::Kind, {{CollectionStep::Kind::Frame, "frame"},
                                                    {CollectionStep::Kind::Read, "read"},
                                                    {CollectionStep::Kind::Rewrite, "rewrite"},
                                                    {CollectionStep::Kind::Skip, "skip"},
                                                    {CollectionStep::Kind::Copy, "copy"},
                                                    {CollectionStep::Kind::Scan, "scan"},
                                                    {CollectionStep::Kind::Update, "update"},
                                                    {CollectionStep::Kind::Pin, "pin"}})
NLOHMANN_JSON_SERIALIZE_ENUM(RecordedFrame::Group,
                             {{RecordedFrame::Group::None, ""},
                              {RecordedFrame::Group::Globals, "globals"},
                              {RecordedFrame::Group::ThreadLocals, "locals"},
                              {RecordedFrame::Group::Remembered, "remembered"},
                              {RecordedFrame::Group::PinnedFields, "pinned"}})
NLOHMANN_JSON_SERIALIZE_ENUM(RecordedThread::Place, {{RecordedThread::Place::Asking, "asking"},
                                                     {RecordedThread::Place::Poll, "poll"},
                                                     {RecordedThread::Place::Runtime, "runtime"},
                                                     {RecordedThread::Place::Foreign, "foreign"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Collection::Extent, {{Collection::Extent::Whole, "whole"},
                                                  {Collection::Extent::Minor, "minor"},
                                                  {Collection::Extent::Major, "major"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Incident::Kind, {{Incident::Kind::Deoptimize, "deoptimize"},
                                              {Incident::Kind::Patch, "patch"},
                                              {Incident::Kind::Throw, "throw"},
                                              {Incident::Kind::Catch, "catch"},
                                              {Incident::Kind::Stale, "stale"},
                                              {Incident::Kind::Stopped, "stopped"},
                                              {Incident::Kind::Finding, "finding"}})
NLOHMANN_JSON_SERIALIZE_ENUM(PassageStep::Kind, {{PassageStep::Kind::Begin, "begin"},
                                                 {PassageStep::Kind::Store, "store"},
                                                 {PassageStep::Kind::Load, "load"},
                                                 {PassageStep::Kind::Copy, "copy"},
                                                 {PassageStep::Kind::Read, "read"},
                                                 {PassageStep::Kind::Write, "write"},
                                                 {PassageStep::Kind::Compare, "compare"},
                                                 {PassageStep::Kind::Jump, "jump"},
                                                 {PassageStep::Kind::Pass, "pass"},
                                                 {PassageStep::Kind::Other, "other"},
                                                 {PassageStep::Kind::Call, "call"},
                                                 {PassageStep::Kind::Leave, "leave"},
                                                 {PassageStep::Kind::Safepoint, "safepoint"},
                                                 {PassageStep::Kind::Rewrite, "rewrite"},
                                                 {PassageStep::Kind::Return, "return"},
                                                 {PassageStep::Kind::Unwind, "unwind"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site::Location, place, name, value, is_deopt)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Site, address, name, function, instruction, line, source_file,
                                   source_line, where, mark, record, locations, is_elsewhere)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RootWord, place, name, value, address, before, after,
                                   before_text, after_text, tag)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target, object, serial)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedRoot, base, derived, target, inert, distance)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedFrame, site, stack, depth, group, roots, root_count,
                                   has_shadow_entry)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedStack, title, thread, is_suspended, left_out,
                                   frame_count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedThread, number, place, start, site, callee, nanoseconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedField, before, after, serial, tag, inert, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RecordedObject, serial, address, copy, word_count, fields, data,
                                   is_outside, pin)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CollectionStep, kind, owner, part)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Collection, number, cause, is_finished, frames, objects, steps,
                                   frame_count, object_count, copy_count, interest, is_foreign,
                                   extent, stacks, threads, thread_count, residents, pinned_count,
                                   outside_count, old_count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Leftover, site, depth, frame_end, bases, dwarf_register, address,
                                   pointer, has_returned)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Holder, leftover, location, is_number, listed_place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Remark, site, text)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Landing, depth, site, block, is_handler)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Incident, kind, site, other, values, pointer, stack, number,
                                   collections_before, is_repeated, is_uncaught, landings, remarks,
                                   is_use, name, collection, leftovers, holders)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Holding, place, text, name, value, is_reference, serial, offset,
                                   is_stale)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PassageStep, kind, line, site, reads, written, changes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Passage, site, callee, first_collection, last_collection, places,
                                   words_left_out, lines, steps, is_stopped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recording, sites, collections, incidents, passages,
                                   collection_count, incident_count, refusal, ending, has_failed,
                                   is_output_cut, output, errors)

std::string as_json(const Recording& recording) { return Json(recording).dump(); }

Recording from_parts(std::string_view parts) {
  Recording whole;
  for (const std::string_view line : split(parts, "\n")) {
    const Json part = Json::parse(line, nullptr, /*allow_exceptions=*/false);
    if (!part.is_object()) break;
    const auto extend = [&](auto& list, const char* key) {
      for (const Json& item : part.at(key)) item.get_to(list.emplace_back());
    };
    extend(whole.sites, "sites");
    extend(whole.collections, "collections");
    extend(whole.incidents, "incidents");
    extend(whole.passages, "passages");
    part.at("collection_count").get_to(whole.collection_count);
    part.at("incident_count").get_to(whole.incident_count);
    part.at("refusal").get_to(whole.refusal);
  }
  return whole;
}

}  // namespace rootwalk::viz
