// The heap picture: one collection, read from left to right.
//
//     roots before  -->  from-space  ==>  to-space  <--  roots after
//
// Each space is one table of objects, in address order. An object that was copied has a *forwarding
// pointer* in place of its header, which is the double arrow.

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
    std::size_t frames_left = collection_.frame_count;
    for (const RecordedFrame& frame : collection_.frames) {
      frame.site == no_index ? add_note(std::exchange(frames_left, 0), "more frame")
                             : void(--frames_left);
      add_frame(frame, grid);
      add_note(frame.root_count - frame.roots.size(), "more root");
    }
    add_note(frames_left, "more frame");
    return grid;
  }

  void add_frame(const RecordedFrame& frame, Grid& grid) {
    const Site* site = frame.site == no_index ? nullptr : &recording_.sites[frame.site];
    std::string heading = site ? site->name : "globals";
    if (!site && !frame.roots.front().base.place.empty()) heading = "other roots";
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
            (root.inert.empty() ? code(marked(word->name, look)) : code(word->name)).within(28),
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
    grid.rows.push_back({title(is_after_ ? "To-space" : "From-space").across(2)});
    std::map<Address, const RecordedObject*> in_order;
    for (const RecordedObject& object : collection_.objects) {
      if (!is_after_ || object.copy != 0)
        in_order[is_after_ ? object.copy : object.address] = &object;
    }
    for (const auto& [address, object] : in_order) add_object(*object, address, grid);
    const std::size_t all = is_after_ ? collection_.copy_count : collection_.object_count;
    if (all > in_order.size()) {
      grid.rows.push_back(
          {prose(counted(all - in_order.size(), "more object"), Look::Muted).across(2)});
    }
    return grid;
  }

  // There is a row for each word that was recorded, and one for each other place that a root points
  // at, such as the one just past the object's end.
  void add_object(const RecordedObject& object, Address address, Grid& grid) {
    drawn_.insert(object.address);
    const Look look = object.copy == 0 ? Look::Muted : Look::Heading;
    const std::string port = fmt::format("o{}", object.address);
    const char* fate = object.copy == 0 ? " garbage" : "";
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
          field.inert.empty() ? address_text(is_after_ ? field.after : field.before) : field.text,
          field.tag, field.inert);
      const bool is_live = field.serial != 0 && object.copy != 0;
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
  Drawing drawing(
      shown,
      {heap_stage.name, is_foreign ? "One root walk" : heap_stage.title,
       is_foreign
           ? "Each base is given to the program's own collector, whose answer corrects the roots."
           : heap_stage.description});
  drawing.lead_right(1.0);
  drawing.keep_arrows_straight();
  const std::string outcome = is_foreign
                                  ? "is on the program's own heap, whose objects are not known here"
                                  : fmt::format("kept {} of {}", collection.copy_count,
                                                counted(collection.object_count, "object"));
  drawing.note(fmt::format("{} {} of {} {}. --collection=N shows another.",
                           is_foreign ? "Walk" : "Collection", collection.number,
                           recording.collection_count, outcome));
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
