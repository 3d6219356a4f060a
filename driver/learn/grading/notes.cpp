#include "driver/learn/grading/notes.h"

#include <fmt/core.h>

#include <charconv>

#include "driver/text/messages.h"
#include "ir/prose.h"

namespace rootwalk::driver::learn {
namespace {

// A note is its kind, its text and this zero byte.
constexpr std::string_view note_end("\0", 1);

Position parse_position(std::string_view digits) {
  Position position;
  std::from_chars(digits.data(), digits.data() + digits.size(), position.index);
  return position;
}

}  // namespace

void send_note(const Descriptor& channel, NoteKind kind, std::string_view text) {
  channel.write_all(fmt::format("{}{}{}", static_cast<char>(kind), text, note_end));
}

void send_objections(const Descriptor& channel, const Source* source,
                     const Diagnostics& objections) {
  send_note(channel, NoteKind::Objection, render_messages(source, objections));
  for (const Diagnostic& objection : objections) {
    if (!objection.position) continue;
    send_note(channel, NoteKind::Position, std::to_string(objection.position.index));
  }
}

Notes read_notes(std::string_view message) {
  Notes notes;
  for (const std::string_view note : split(message, note_end)) {
    if (note.empty()) continue;
    const std::string_view text = note.substr(1);
    switch (static_cast<NoteKind>(note.front())) {
      case NoteKind::Activity: notes.activity = text; break;
      case NoteKind::Objection: notes.objections += text; break;
      case NoteKind::Position:
        if (!notes.position) notes.position = parse_position(text);
        break;
      case NoteKind::Remark:
        if (notes.remark.empty()) notes.remark = text;
        break;
      case NoteKind::Caption: notes.caption = text; break;
      case NoteKind::Picture: notes.picture = text; break;
    }
  }
  return notes;
}

}  // namespace rootwalk::driver::learn
