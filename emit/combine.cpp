// Linking by name: several images become one, for the simulator, which has no linker to call.
//
// Say `main.ll` calls @grow and `heap.c` defines it. Their sections and symbols are laid end to
// end, and the fix-up in the first is pointed at the symbol in the second.
#include <fmt/core.h>

#include <map>
#include <set>
#include <utility>

#include "emit/loader.h"

namespace rootwalk::emit {
namespace {

enum class Claim : std::uint8_t { Weak = 0, Common = 1, Strong = 2 };

Claim claim_of(const Image& image, const Symbol& symbol) {
  if (symbol.binding == Binding::Common) return Claim::Common;
  const bool gives_way =
      symbol.binding == Binding::Weak || !image.sections[symbol.section].comdat.empty();
  return gives_way ? Claim::Weak : Claim::Strong;
}

// Of equal claims the first wins, but that a common variable gets the largest room.
std::map<std::string_view, SymbolId> choose_definitions(const Image& image) {
  const auto rank = [&](const Symbol& symbol) {
    return std::pair(claim_of(image, symbol), symbol.binding == Binding::Common ? symbol.size : 0);
  };
  std::map<std::string_view, SymbolId> chosen;
  for (const SymbolId id : image.symbols.ids()) {
    const Symbol& symbol = image.symbols[id];
    if (!symbol.section || symbol.binding == Binding::Local) continue;
    const auto [entry, is_new] = chosen.try_emplace(symbol.name, id);
    const Symbol& rival = image.symbols[entry->second];
    if (!is_new && std::min(claim_of(image, symbol), claim_of(image, rival)) == Claim::Strong) {
      throw Error(fmt::format("more than one input defines @{}", symbol.name));
    }
    if (rank(symbol) > rank(rival)) entry->second = id;
  }
  return chosen;
}

void append_image(Image& whole, const Image& part) {
  const std::uint32_t first_section = whole.sections.size(), first_symbol = whole.symbols.size();
  std::set<std::string> earlier_comdats;
  for (const Section& section : whole.sections) earlier_comdats.insert(section.comdat);
  for (Section section : part.sections) {
    section.start.index += first_symbol;
    for (Fixup& fixup : section.fixups) fixup.symbol.index += first_symbol;
    // A second copy of some code does no harm, but one of a constructor would run.
    const bool is_run =
        section.kind == SectionKind::Constructors || section.kind == SectionKind::Destructors;
    if (is_run && !section.comdat.empty() && earlier_comdats.contains(section.comdat)) {
      section.bytes.clear();
      section.fixups.clear();
    }
    whole.sections.add(std::move(section));
  }
  for (Symbol symbol : part.symbols) {
    if (symbol.section) symbol.section.index += first_section;
    symbol.position = {};  // It would not say which input it is in.
    whole.symbols.add(std::move(symbol));
  }
}

}  // namespace

Image combine(std::span<const Image* const> images) {
  if (images.size() == 1) return *images.front();
  Image whole{images.front()->machine};
  for (const Image* image : images) append_image(whole, *image);

  const std::map<std::string_view, SymbolId> chosen = choose_definitions(whole);
  const auto meaning_of = [&](SymbolId id) {
    const auto found = chosen.find(whole.symbols[id].name);
    return found == chosen.end() || whole.symbols[id].binding == Binding::Local ? id
                                                                                : found->second;
  };
  for (Section& section : whole.sections) {
    for (Fixup& fixup : section.fixups) fixup.symbol = meaning_of(fixup.symbol);
  }
  // A definition that has lost is still loaded, but nobody can name it.
  for (const SymbolId id : whole.symbols.ids()) {
    if (meaning_of(id) != id) whole.symbols[id].binding = Binding::Local;
  }
  return whole;
}

}  // namespace rootwalk::emit
