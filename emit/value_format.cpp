#include "emit/value_format.h"

#include "runtime/format/global_roots.h"

namespace rootwalk::emit {

void add_value_format(const runtime::ValueFormat& format, Image& image) {
  if (format == runtime::ValueFormat{}) return;
  Section section{.name = ".note.rootwalk.values",
                  .kind = SectionKind::Note,
                  .alignment = 4,
                  .is_retained = true,
                  .start = SymbolId{static_cast<std::uint32_t>(image.symbols.size())}};
  ByteWriter out(section.bytes);
  out.u32(global_roots::note_owner.size() + 1);
  out.u32(sizeof format);
  out.u32(runtime::value_format_note_type);
  for (const char letter : global_roots::note_owner) out.u8(letter);
  out.u8(0);
  out.align(4);
  out.u64(format.tag_bits);
  out.u64(format.number_mask);
  out.u64(format.number_pattern);
  image.symbols.add({.kind = SymbolKind::SectionStart, .section = image.sections.add(section)});
}

}  // namespace rootwalk::emit
