// An image while it is being made: its sections by name, and the symbols that a module's globals
// and library calls stand for.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "emit/bytes.h"
#include "emit/image.h"
#include "ir/machine.h"
#include "ir/module.h"

namespace rootwalk::emit {

// A place in the image, as a fix-up names it.
struct Target {
  SymbolId symbol;
  std::int64_t addend = 0;

  auto operator<=>(const Target&) const = default;
};

class ImageBuilder {
 public:
  // Makes the standard sections and a symbol for each global, none of them defined yet.
  explicit ImageBuilder(const ir::Module& module);

  Section& operator[](SectionId id) { return image_.sections[id]; }
  Symbol& operator[](SymbolId id) { return image_.symbols[id]; }
  // Invalidated by making a section.
  ByteWriter writer(SectionId id) { return ByteWriter(image_.sections[id].bytes); }
  Target place(SectionId id, std::uint32_t offset) { return {image_.sections[id].start, offset}; }

  SectionId find_or_add_section(const std::string& name, SectionKind kind,
                                const std::string& comdat = {});
  // The section that a global asks for, or else the usual one for what it holds. One that has to
  // be made is of the kind `kind`.
  SectionId section_for(const ir::Global& global, SectionId usual, SectionKind kind,
                        const std::string& comdat = {});
  // Pads a section to a multiple of `alignment`, and returns its size.
  std::uint32_t align(SectionId id, std::uint32_t alignment);

  void define(SymbolId id, SectionId section, std::uint32_t offset, std::uint32_t size);

  // The symbol that a linker would find by this name. `user` is blamed if it finds none.
  SymbolId external_symbol(std::string_view name, Position user);
  SymbolId symbol_for(const machine::Symbol& symbol, Position user);

  // Appends a hole of the size that `kind` fills.
  void append_hole(SectionId id, FixupKind kind, Target target);
  // A word that holds the target's address, for tables that may hold only relative addresses.
  Target pointer_to(Target target);

  const Image& image() const { return image_; }
  Image take() { return std::move(image_); }

 private:
  SectionId add_section(std::string name, SectionKind kind, std::string comdat = {});

  const ir::Module& module_;
  Image image_;
  std::map<std::pair<std::string, std::string>, SectionId> sections_by_name_;  // And comdat.
  std::map<std::string, SymbolId, std::less<>> external_symbols_;
  std::map<Target, Target> pointers_;
};

}  // namespace rootwalk::emit
