// What the child process that runs a learner's code tells its parent.
//
// The child may crash or be killed at any moment. So it sends each note at once, and says what it
// is about to do before it does it. Whatever has arrived by the end can be put into words.
#pragma once

#include <string>
#include <string_view>

#include "driver/system/descriptor.h"
#include "ir/diagnostic.h"

namespace rootwalk::driver::learn {

enum class NoteKind : char {
  Activity = 'a',  // Completes "While ...".
  Objection = 'o',
  Position = 'p',  // Of an objection, in decimal.
  Remark = 'r',    // A coach's.
  Caption = 'c',
  Picture = 'd',  // In DOT.
};

void send_note(const Descriptor& channel, NoteKind kind, std::string_view text);

// The source may be null if no objection has a position.
void send_objections(const Descriptor& channel, const Source* source,
                     const Diagnostics& objections);

struct Notes {
  std::string activity = "starting";  // The last.
  std::string objections;             // All of them.
  Position position;                  // The first.
  std::string remark;                 // The first.
  std::string caption;
  std::string picture;
};

Notes read_notes(std::string_view message);

}  // namespace rootwalk::driver::learn
