// The heap picture. It has two halves, before and after. Each has one box of roots, frame by frame,
// a box for each object, and an arrow for each pointer.

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "ir/prose.h"
#include "viz/run/recording.h"

namespace rootwalk::viz {
namespace {

constexpr Address word_size = 8;

enum class Time : std::uint8_t { Before, After };

std::string address_text(Address address) {
  return address == 0 ? "null" : fmt::format("{:#x}", address);
}

Cell address_cell(Address address, Look look, std::string port) {
  return code(address_text(address), address == 0 ? Look::Muted : look)
      .filled(address == 0 ? Look::Plain : look)
      .right()
      .at(std::move(port));
}

// One half of the picture: the roots, and the objects of one space.
class Snapshot {
 public:
  Snapshot(const Recording& recording, const Collection& collection, Time time, Drawing& drawing)
      : recording_(recording),
        collection_(collection),
        is_after_(time == Time::After),
        drawing_(drawing) {}

  void draw() {
    for (const RecordedObject& object : collection_.objects) {
      if (!is_after_ || object.copy != 0) add_object(object);
    }
    add_roots();
    for (const Pointer& pointer : pointers_) add_arrow(pointer);
  }

 private:
  // Its arrow is added last, when every object has its node.
  struct Pointer {
    End from;
    Address base = 0;
    Address address = 0;
  };
  struct Target {
    NodeId node;
    std::size_t words = 0;  // Those that have a row.
  };

  void add_object(const RecordedObject& object) {
    const Address address = is_after_ ? object.copy : object.address;
    const std::vector<Address>& fields = is_after_ ? object.new_fields : object.fields;
    const bool is_garbage = object.copy == 0;
    const Look look = is_garbage ? Look::Muted : Look::Heading;
    Grid grid{.border = is_garbage ? Look::Muted : Look::Plain, .padding = 3};
    grid.rows.push_back(
        {code(fmt::format("#{}{}", object.serial, is_garbage ? " garbage" : ""), look)
             .filled(look)
             .at("start"),
         code(address_text(address), look).filled(look).right()});
    const auto add_word = [&](std::size_t word, Cell cell) {
      grid.rows.push_back(
          {code(fmt::format("+{}", word_size * word), Look::Muted).at(fmt::format("word{}", word)),
           std::move(cell)});
    };
    for (std::size_t field = 0; field < fields.size(); ++field) {
      add_word(field, address_cell(fields[field], Look::Base, fmt::format("field{}", field)));
    }
    for (std::size_t word = 0; word < object.data.size(); ++word) {
      add_word(fields.size() + word, code(object.data[word]).right());
    }
    const std::size_t words = grid.rows.size() - 1;
    if (words < object.word_count) {
      grid.rows.push_back(
          {prose(counted(object.word_count - words, "more word"), Look::Muted).across(2)});
    }
    const NodeId node = drawing_.add(grid);
    targets_[address] = {node, words};
    for (std::size_t field = 0; field < fields.size(); ++field) {
      pointers_.push_back({{node, fmt::format("field{}:e", field)}, fields[field], fields[field]});
    }
  }

  void add_roots() {
    Grid grid{.padding = 3};
    grid.rows.push_back({title(is_after_ ? "After" : "Before").across(3)});
    const std::size_t first = pointers_.size();
    for (const RecordedFrame& frame : collection_.frames) add_frame(frame, grid);
    const NodeId node = drawing_.add(grid);
    for (Pointer& pointer : std::span(pointers_).subspan(first)) pointer.from.node = node;
  }

  void add_frame(const RecordedFrame& frame, Grid& grid) {
    const Site* site = frame.site == no_index ? nullptr : &recording_.sites[frame.site];
    std::string heading = site ? site->name : "globals";
    if (site && site->line) heading += fmt::format(", line {}", site->line);
    if (site && site->record == no_index) heading += ": no record";
    grid.rows.push_back({code(heading, Look::Heading).filled(Look::Heading).within(48).across(3)});

    std::map<Address, Row, std::greater<>> slots;
    for (const RecordedRoot& root : frame.roots) {
      const Address base = is_after_ ? root.new_base : root.base;
      const auto add_slot = [&](Address slot, std::uint32_t location, Address address) {
        if (slots.contains(slot)) return;
        const Look look = slot == root.base_slot ? Look::Base : Look::Derived;
        Site::Location names =
            site ? site->locations[location] : Site::Location{address_text(slot), root.kind};
        if (root.lane > 0) names.name += fmt::format("[{}]", root.lane);
        const std::string port = fmt::format("root{}", pointers_.size());
        slots[slot] = {code(names.place, Look::Muted), code(marked(names.name, look)).within(22),
                       address_cell(address, look, port)};
        pointers_.push_back({{{}, port + ":e"}, base, address});
      };
      add_slot(root.base_slot, root.base_location, base);
      add_slot(root.derived_slot, root.derived_location,
               is_after_ ? root.new_derived : root.derived);
    }
    for (auto& [slot, row] : slots) grid.rows.push_back(std::move(row));
  }

  void add_arrow(const Pointer& from) {
    const auto found = targets_.find(from.base);
    if (found == targets_.end()) return;
    const auto [node, words] = found->second;
    const Address word = (from.address - from.base) / word_size;
    const bool is_derived = from.address != from.base;
    const std::string port = is_derived && word < words ? fmt::format("word{}:w", word) : "start:w";
    drawing_.add(pointer(from.from, {node, port}, is_derived ? Look::Derived : Look::Base, {}));
  }

  const Recording& recording_;
  const Collection& collection_;
  bool is_after_;
  Drawing& drawing_;
  std::map<Address, Target> targets_;
  std::vector<Pointer> pointers_;
};

void note_left_out(const Collection& collection, Drawing& drawing) {
  std::size_t frames = collection.frame_count;
  std::size_t roots = 0;
  for (const RecordedFrame& frame : collection.frames) {
    if (frame.site != no_index) --frames;  // The globals are no frame.
    roots += frame.root_count - frame.roots.size();
  }
  const std::size_t objects = collection.object_count - collection.objects.size();
  if (frames + roots + objects > 0) {
    drawing.note(fmt::format("Left out: {}, {} and {}. `rootwalk run --gc-log` lists them all.",
                             counted(frames, "frame"), counted(roots, "root"),
                             counted(objects, "object")));
  }
}

}  // namespace

std::uint32_t interest(const Collection& collection) {
  // It scores a point for each root and each copied object, up to four of each, and eight for
  // having a derived pointer.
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

Picture heap_picture(const Compilation& compilation, const Focus& focus, const Recording& recording,
                     const Collection& collection) {
  const ShownFunction shown(compilation, focus);
  Drawing drawing(shown, {heap_stage.name, heap_stage.title, heap_stage.description});
  drawing.lead_right(0.6);
  drawing.note(fmt::format("Collection {} of {} kept {} of {}. --collection=N shows another.",
                           collection.number, recording.collection_count, collection.copy_count,
                           counted(collection.object_count, "object")));
  note_left_out(collection, drawing);
  for (const Time time : {Time::Before, Time::After}) {
    Snapshot(recording, collection, time, drawing).draw();
  }
  return drawing.finish();
}

}  // namespace rootwalk::viz
