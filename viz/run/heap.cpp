// The heap picture: one collection, read from left to right.
//
//     roots before  -->  from-space  ==>  to-space  <--  roots after
//
// Each space is one table of objects, in address order. An object that was copied has a *forwarding
// pointer* in place of its header, which is the double arrow. In a minor collection the two
// spaces are the nursery and the old space. An object that stays where it is, because it is old or
// pinned, is drawn in both halves.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "ir/prose.h"
#include "runtime/object.h"
#include "viz/run/recording.h"

namespace rootwalk::viz {
namespace {

using runtime::word_size;

enum class Time : std::uint8_t { Before, After };

std::string address_text(Address address) {
  return address == 0 ? "null" : fmt::format("{:#x}", address);
}

// "0x3008, tag 0x3" or "0x2b, a number".
std::string with_remarks(std::string text, const std::string& tag, const std::string& inert) {
  if (!tag.empty()) text += ", tag " + tag;
  return inert.empty() ? text : text + ", " + inert;
}

Cell root_cell(const RecordedRoot& root, const RootWord& word, bool is_after, Look look) {
  const bool is_base = word.address == root.base.address;
  const std::string text = with_remarks(is_after ? word.after_text : word.before_text, word.tag,
                                        is_base ? root.inert : "");
  return (word.before == 0 ? code(text, Look::Muted) : code(text, look).filled(look))
      .within(48)
      .right();
}

std::string title_of(const RecordedFrame& group) {
  switch (group.group) {
    case RecordedFrame::Group::ThreadLocals: return "thread-local variables";
    case RecordedFrame::Group::Remembered: return "remembered set";
    case RecordedFrame::Group::PinnedFields: return "fields of pinned objects";
    case RecordedFrame::Group::Globals:
    case RecordedFrame::Group::None: break;
  }
  return group.roots.front().base.place.empty() ? "globals" : "other roots";
}

// One half of the picture: the roots, and the space that they point into.
class Half {
 public:
  Half(const Recording& recording, const Collection& collection, Time time, Drawing& drawing)
      : recording_(recording), collection_(collection), is_after_(time == Time::After) {
    const NodeId roots = drawing.add(roots_grid());
    space_ = drawing.add(space_grid());
    for (const Pointer& each : pointers_) {
      if (!drawn_.contains(each.object)) continue;
      const End row = end_at(each.object, row_port(each.object, each.offset), is_after_);
      Arrow arrow = is_after_ ? pointer(row, {roots, each.port + "l:w"}, each.look, {})
                              : pointer({roots, each.port + "r:e"}, row, each.look, {});
      arrow.points_back = is_after_;
      drawing.add(arrow);
    }
  }

  // The header of the object that had this address before the collection.
  End header(Address object) const {
    return end_at(object, fmt::format("o{}", object), !is_after_);
  }

 private:
  struct Pointer {
    std::string port;
    Address object = 0;  // Its address before the collection.
    std::int64_t offset = 0;
    Look look = Look::Base;
  };

  static std::string row_port(Address object, std::int64_t offset) {
    return fmt::format("o{}w{}", object, static_cast<Address>(offset));
  }

  // On a program's own heap, an object is just one cell.
  End end_at(Address object, const std::string& row, bool is_right) const {
    if (collection_.is_foreign)
      return {space_, fmt::format("o{}:{}", object, is_right ? 'e' : 'w')};
    return {space_, row + (is_right ? "r:e" : "l:w")};
  }

  Grid roots_grid() {
    Grid grid{.padding = 3};
    grid.rows.push_back({title(is_after_ ? "Roots after" : "Roots before").across(3)});
    const auto add_note = [&](std::size_t count, std::string_view noun) {
      if (count > 0) grid.rows.push_back({prose(counted(count, noun), Look::Muted).across(3)});
    };
    const auto add_frames_of = [&](std::uint32_t stack) {
      std::size_t count = 0;
      for (const RecordedFrame& frame : collection_.frames) {
        if (frame.stack != stack) continue;
        add_frame(frame, grid);
        add_note(frame.root_count - frame.roots.size(), "more root");
        ++count;
      }
      return count;
    };
    for (std::uint32_t index = 0; const RecordedStack& stack : collection_.stacks) {
      if (!stack.title.empty()) grid.rows.push_back({title(stack.title).across(3)});
      add_note(stack.frame_count - add_frames_of(index++), stack.left_out ? "frame" : "more frame");
    }
    if (collection_.stacks.size() > 1 &&
        std::ranges::count(collection_.frames, no_index, &RecordedFrame::stack) != 0) {
      grid.rows.push_back({title("In no frame").across(3)});
    }
    add_frames_of(no_index);
    return grid;
  }

  void add_frame(const RecordedFrame& frame, Grid& grid) {
    const Site* site = frame.site == no_index ? nullptr : &recording_.sites[frame.site];
    std::string heading = site ? site->name : title_of(frame);
    if (site) append(heading, site->where);
    if (frame.has_shadow_entry) {
      heading += ": shadow stack";
    } else if (site && site->record == no_index) {
      heading += ": no record";
    }
    grid.rows.push_back(
        {code(heading, Look::Heading).filled(Look::Heading).within(48, 2).across(3)});

    std::map<Address, Row> words;
    for (const RecordedRoot& root : frame.roots) {
      for (const auto& [word, look] :
           {std::pair{&root.base, Look::Base}, {&root.derived, Look::Derived}}) {
        if (words.contains(word->address)) continue;
        const std::string port = fmt::format("root{}", pointers_.size());
        words[word->address] = {
            code(word->place, Look::Muted).at(port + "l"),
            (root.inert.empty() ? code(marked(word->name, look)) : code(word->name))
                .within(site ? 28 : 40),
            root_cell(root, *word, is_after_, look).at(port + "r")};
        const auto offset = static_cast<std::int64_t>(word->before - root.target.object);
        pointers_.push_back({port, root.target.object, offset, look});
      }
    }
    for (auto& [address, row] : words) grid.rows.push_back(std::move(row));
  }

  Grid space_grid() {
    Grid grid{.padding = 3};
    if (collection_.is_foreign) {
      grid.rows.push_back({title(is_after_ ? "Returned by move" : "Given to move")});
      for (const RecordedObject& object : collection_.objects) {
        drawn_.insert(object.address);
        grid.rows.push_back({code(object.data[is_after_]).at(fmt::format("o{}", object.address))});
      }
      return grid;
    }
    const bool is_minor = collection_.extent == Collection::Extent::Minor;
    Area space;
    Area old;
    Area outside;
    for (const RecordedObject& object : collection_.objects) {
      if (is_after_ && object.copy != 0) space[object.copy] = &object;
      if (!is_after_) (object.is_outside ? outside : space)[object.address] = &object;
    }
    for (const RecordedObject& object : collection_.residents) {
      Area& area = object.pin.empty()               ? (is_after_ ? space : old)
                   : is_after_ || object.is_outside ? outside
                                                    : space;
      area[object.address] = &object;
    }
    const char* name = collection_.extent == Collection::Extent::Whole
                           ? (is_after_ ? "To-space" : "From-space")
                       : is_minor && !is_after_ ? "Nursery"
                                                : "Old space";
    add_area(name, space,
             is_after_ ? collection_.copy_count + collection_.old_count
                       : collection_.object_count - collection_.outside_count,
             grid);
    if (is_minor && !is_after_) add_area("Old space", old, collection_.old_count, grid);
    const std::size_t left = is_after_ ? collection_.pinned_count : collection_.outside_count;
    if (!outside.empty() || left > 0) add_area("Left by pinning", outside, left, grid);
    return grid;
  }

  using Area = std::map<Address, const RecordedObject*>;

  void add_area(const char* name, const Area& area, std::size_t all, Grid& grid) {
    if (!grid.rows.empty()) grid.rows.push_back({gap(0, 12).across(2)});
    grid.rows.push_back({title(name).across(2)});
    for (const auto& [address, object] : area) add_object(*object, address, grid);
    if (all <= area.size()) return;
    const char* noun = area.empty() ? "object" : "more object";
    grid.rows.push_back({prose(counted(all - area.size(), noun), Look::Muted).across(2)});
  }

  // Only a learner's collector, or a missing barrier, does that.
  bool was_left_behind(const RecordedField& field) const {
    const auto target =
        std::ranges::find(collection_.objects, field.serial, &RecordedObject::serial);
    if (field.after != field.before || field.serial == 0) return false;
    if (target == collection_.objects.end()) {
      return collection_.extent == Collection::Extent::Whole && collection_.pinned_count == 0;
    }
    return target->copy != 0 ? target->copy != target->address : collection_.pinned_count == 0;
  }

  // There is a row for each word that was recorded, and one for each other place that a root points
  // at, such as the one just past the object's end.
  void add_object(const RecordedObject& object, Address address, Grid& grid) {
    drawn_.insert(object.address);
    const bool is_garbage =
        object.copy == 0 &&
        std::ranges::count(collection_.residents, object.address, &RecordedObject::address) == 0;
    const Look look = is_garbage ? Look::Muted : Look::Heading;
    const std::string port = fmt::format("o{}", object.address);
    const char* fate = is_garbage ? " garbage" : object.pin.empty() ? "" : " pinned";
    grid.rows.push_back({gap(0, 6).across(2)});
    grid.rows.push_back(
        {code(fmt::format("#{}{}", object.serial, fate), look).filled(look).at(port + "l"),
         code(address_text(address), look).filled(look).right()});
    if (!is_after_ && object.copy != 0) {
      grid.rows.push_back({code("header", Look::Muted),
                           code("moved to " + address_text(object.copy)).right().at(port + "r")});
    }

    std::map<std::int64_t, Cell> rows;
    const auto next = [&] { return static_cast<std::int64_t>(word_size * rows.size()); };
    for (const RecordedField& field : object.fields) {
      const std::string text = with_remarks(
          field.text.empty() ? address_text(is_after_ ? field.after : field.before) : field.text,
          field.tag, field.serial == 0 ? field.inert : "");
      if (is_after_ && was_left_behind(field)) {
        rows.emplace(next(), code(marked(text + ", stale", Look::Fault)).filled(Look::Fault));
        continue;
      }
      const bool is_live = field.serial != 0 && !is_garbage;
      rows.emplace(next(), code(field.serial ? fmt::format("#{} at {}", field.serial, text) : text,
                                is_live ? Look::Base : Look::Muted));
    }
    for (const std::string& word : object.data) rows.emplace(next(), code(word));
    const auto size = static_cast<std::int64_t>(word_size * object.word_count);
    if (next() < size) {
      rows.emplace(next(),
                   prose(counted(object.word_count - rows.size(), "more word"), Look::Muted));
    }
    for (const Pointer& each : pointers_) {
      if (each.object != object.address) continue;
      const char* what = each.offset == size                     ? "just past the end"
                         : each.offset < 0 || each.offset > size ? "outside the object"
                                                                 : "…";
      rows.try_emplace(each.offset, prose(what, Look::Muted));
    }
    for (auto& [offset, cell] : rows) {
      const std::string row = row_port(object.address, offset);
      grid.rows.push_back({code(fmt::format("{:+}", offset), Look::Muted).at(row + "l"),
                           std::move(cell).right().at(row + "r")});
    }
  }

  const Recording& recording_;
  const Collection& collection_;
  bool is_after_;
  NodeId space_;
  std::vector<Pointer> pointers_;
  std::set<Address> drawn_;
};

}  // namespace

Picture heap_picture(const Compilation& compilation, const Focus& focus, const Recording& recording,
                     const Collection& collection) {
  const ShownFunction shown(compilation, focus);
  const bool is_foreign = collection.is_foreign;
  const bool is_minor = collection.extent == Collection::Extent::Minor;
  Caption caption{heap_stage.name, heap_stage.title, heap_stage.description};
  if (is_foreign) {
    caption.title = "One root walk";
    caption.description =
        "Each base is given to the program's own collector, whose answer corrects the roots.";
  } else if (is_minor) {
    caption.title = "One minor collection";
    caption.description =
        "Young objects that a root reaches are promoted, unless pinned. Old objects stay put.";
  } else if (!collection.residents.empty()) {
    caption.description = "Every object that a root reaches is copied, unless it is pinned.";
  }
  if (collection.extent == Collection::Extent::Major) caption.title = "One major collection";
  Drawing drawing(shown, caption);
  drawing.lead_right(1.0);
  drawing.keep_arrows_straight();
  const std::string outcome =
      is_foreign
          ? "is on the program's own heap, whose objects are not known here"
          : fmt::format("kept {} of {}", collection.copy_count + collection.pinned_count,
                        counted(collection.object_count, is_minor ? "young object" : "object"));
  drawing.note(fmt::format("{} {} of {} {}. --collection=N shows another.",
                           is_foreign ? "Walk" : "Collection", collection.number,
                           recording.collection_count, outcome));
  for (const RecordedObject& object : collection.residents) {
    if (!object.pin.empty()) drawing.note(fmt::format("Object #{} {}.", object.serial, object.pin));
  }
  const Half before(recording, collection, Time::Before, drawing);
  const Half after(recording, collection, Time::After, drawing);
  for (const RecordedObject& object : collection.objects) {
    if (object.copy == 0 && !is_foreign) continue;
    drawing.add(Arrow{before.header(object.address), after.header(object.address), Look::Plain,
                      Stroke::Double});
  }
  drawing.add_key(Stroke::Double, Look::Plain,
                  is_foreign ? "the answer of move" : "forwarding pointer, left in the old header");
  return drawing.finish();
}

}  // namespace rootwalk::viz
