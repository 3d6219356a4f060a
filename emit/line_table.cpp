// `.debug_line`: which line of the user's source each byte of code was compiled from. With it, a
// debugger can stop at `tree.c:20`, step by lines, and say where each frame is.
//
// The table has a *row* wherever the line changes. DWARF stores the rows as a program for a little
// machine, whose registers are a row's columns:
//
//     0x00  push rbx        tree.c:18    set the address; advance the line by 17; add a row
//     0x01  mov rbx, rdi
//     0x04  call rw_alloc   tree.c:20    advance the address by 4, and the line by 2; add a row
//
// A debugger finds that program through a *compile unit* in `.debug_info`, which also lists the
// functions. `.debug_abbrev` gives the layout of those entries. A unit covers one range of
// addresses, so each section of code gets its own. All this is version 4 of DWARF, with the numbers
// that LLVM's BinaryFormat/Dwarf.def lists.
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "emit/code_tables.h"
#include "ir/debug_info.h"
#include "ir/variables.h"

namespace rootwalk::emit {
namespace {

// ---- The rows of one function ----

struct LineRow {
  std::uint32_t offset = 0;
  SourceLine line;  // Absent where the code belongs to no line.
  bool ends_prologue = false;
};

// Some code has the position of what lies elsewhere, and with that line it would make a debugger
// jump about. A phi or a relocation has its value's, and the store that clears a local on entry
// has the local's.
SourceLine own_line(const ir::Module& module, const ir::Function& function, ir::ValueId origin,
                    const std::set<Position>& locals) {
  if (!origin.is_local()) return {};
  const ir::Value& value = function[origin];
  const bool is_borrowed = value.opcode == ir::Opcode::Phi ||
                           value.opcode == ir::Opcode::GcRelocate ||
                           (value.opcode == ir::Opcode::Store && locals.contains(value.position));
  return is_borrowed ? SourceLine{} : ir::source_line(module, function, origin);
}

// Code with no line of its own, such as a reload, is counted with the instruction that it prepares
// for: the next in its block that has a line. If there is none, it is counted with the last.
void share_lines(std::span<LineRow> block) {
  for (std::size_t at = block.size() - 1; at > 0; --at) {
    if (!block[at - 1].line) block[at - 1].line = block[at].line;
  }
  for (std::size_t at = 1; at < block.size(); ++at) {
    if (!block[at].line) block[at].line = block[at - 1].line;
  }
}

std::vector<LineRow> find_rows(const ir::Module& module, const EmittedFunction& emitted,
                               SourceLine heading) {
  const std::vector<EncodedInstruction>& code = emitted.account->instructions;
  std::set<Position> locals;
  for (const ir::Value& value : emitted.function->values) {
    if (value.opcode == ir::Opcode::Alloca) locals.insert(value.position);
  }

  std::vector<LineRow> lines;  // One for each instruction.
  std::size_t body = 0;        // Where a breakpoint on the function goes. Every call must reach it.
  for (std::size_t at = 0, first = 0; at < code.size(); ++at) {
    lines.push_back(
        {code[at].offset, own_line(module, *emitted.function, code[at].origin, locals)});
    const bool ends_block = at + 1 == code.size() || code[at + 1].block != code[at].block;
    if (body == at && !ends_block && first == 0 && !lines[at].line) ++body;
    if (ends_block) share_lines(std::span(lines).subspan(std::exchange(first, at + 1)));
  }

  std::vector<LineRow> rows = {{0, heading}};
  for (std::size_t at = body; at < code.size(); ++at) {
    const SourceLine line = lines[at].line;
    if (code[at].length == 0) continue;
    if (rows.size() == 1) {
      rows.push_back({code[at].offset, line ? line : heading, /*ends_prologue=*/true});
    } else if (line.line != rows.back().line.line || line.file != rows.back().line.file) {
      rows.push_back(lines[at]);
    }
  }
  return rows;
}

// ---- The three sections ----

namespace line_opcode {
constexpr std::uint8_t extended = 0, add_row = 1, advance_address = 2, advance_line = 3,
                       set_file = 4, end_prologue = 10;
constexpr std::uint8_t end_sequence = 1, set_address = 2;  // These follow `extended` and a length.
constexpr std::uint8_t operand_counts[] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};  // From opcode 1.
}  // namespace line_opcode

constexpr std::uint16_t dwarf_version = 4;
constexpr std::uint8_t address_bytes = 8;
constexpr std::uint8_t unit_entry = 1, function_entry = 2;

// clang-format off
constexpr std::uint8_t abbreviations[] = {
    unit_entry, 0x11, 1,      // DW_TAG_compile_unit, with children
      0x03, 0x08,             //   name: a string
      0x1b, 0x08,             //   comp_dir: a string
      0x10, 0x17,             //   stmt_list: an offset in .debug_line
      0x11, 0x01,             //   low_pc: an address
      0x12, 0x06, 0, 0,       //   high_pc: a length, in 4 bytes
    function_entry, 0x2e, 0,  // DW_TAG_subprogram, without children
      0x03, 0x08,             //   name: a string
      0x6e, 0x08,             //   linkage_name: a string
      0x3f, 0x0c,             //   external: a flag
      0x3a, 0x0f,             //   decl_file: a number
      0x3b, 0x0f,             //   decl_line: a number
      0x11, 0x01,             //   low_pc
      0x12, 0x06, 0, 0,       //   high_pc
    0};
// clang-format on

// A zero byte ends a string, and an empty string would end the list that it is in.
void append_string(ByteWriter& out, const std::string& text) {
  for (const char letter : std::string_view(text[0] ? text.c_str() : "?")) out.u8(letter);
  out.u8(0);
}

class LineTableWriter {
 public:
  LineTableWriter(const ir::Module& module, Image& image)
      : module_(module), debug_(module.source->debug_info()), image_(image) {
    image_.sections[layouts_].bytes.assign(std::begin(abbreviations), std::end(abbreviations));
  }

  // The functions are in one section, in order.
  void add_unit(std::span<const EmittedFunction> functions) {
    std::vector<std::vector<LineRow>> rows;
    file_numbers_.clear();
    files_.clear();
    for (const EmittedFunction& each : functions) {
      rows.push_back(find_rows(module_, each, heading_of(each)));
      for (const LineRow& row : rows.back()) {
        if (row.line) number_of(row.line.file);
      }
    }
    add_entries(functions);
    const std::uint32_t length = begin_length(lines_);
    add_line_header();
    for (std::size_t at = 0; at < rows.size(); ++at) add_sequence(*functions[at].account, rows[at]);
    end_length(lines_, length);
  }

 private:
  SectionId add_section(const char* name) {
    const SectionId id{image_.sections.size()};
    const SymbolId start = image_.symbols.add({.kind = SymbolKind::SectionStart, .section = id});
    return image_.sections.add({.name = name, .kind = SectionKind::Debugging, .start = start});
  }

  ByteWriter writer(SectionId id) { return ByteWriter(image_.sections[id].bytes); }

  // Appends a hole for a place in the section `target`: an address if that is code.
  void refer(SectionId id, SectionId target, std::uint32_t offset) {
    const bool is_code = image_.sections[target].kind == SectionKind::Code;
    ByteWriter out = writer(id);
    image_.sections[id].fixups.push_back({out.offset(),
                                          is_code ? FixupKind::Absolute64 : FixupKind::Absolute32,
                                          image_.sections[target].start, offset});
    is_code ? out.u64(0) : out.u32(0);
  }

  // A length counts the bytes after itself.
  std::uint32_t begin_length(SectionId id) {
    writer(id).u32(0);
    return writer(id).offset();
  }
  void end_length(SectionId id, std::uint32_t start) {
    writer(id).overwrite_u32(start - sizeof start, writer(id).offset() - start);
  }

  SourceLine heading_of(const EmittedFunction& emitted) const {
    return debug_.line_at(module_.globals[emitted.function->global].position);
  }

  // From 1. The IR may have several nodes for one file.
  std::uint32_t number_of(FileId id) {
    const DebugInfo::File& file = debug_.files[id];
    const auto [entry, is_new] =
        file_numbers_.try_emplace({file.directory, file.name}, files_.size() + 1);
    if (is_new) files_.push_back(&file);
    return entry->second;
  }

  void add_entries(std::span<const EmittedFunction> functions) {
    const Account &first = *functions.front().account, &last = *functions.back().account;
    ByteWriter out = writer(entries_);
    const std::uint32_t length = begin_length(entries_);
    out.u16(dwarf_version);
    refer(entries_, layouts_, 0);
    out.u8(address_bytes);

    out.u8(unit_entry);
    append_string(out, files_[0]->name);
    append_string(out, files_[0]->directory.empty() ? "." : files_[0]->directory);
    refer(entries_, lines_, writer(lines_).offset());
    refer(entries_, first.section, first.offset);
    out.u32(last.offset + last.size - first.offset);
    for (const EmittedFunction& each : functions) {
      const SourceLine heading = heading_of(each);
      const Symbol& symbol = image_.symbols[symbol_of(each.function->global)];
      const bool is_named = heading.scope && !debug_.scopes[heading.scope].name.empty();
      out.u8(function_entry);
      append_string(out, is_named ? debug_.scopes[heading.scope].name : symbol.name);
      append_string(out, symbol.name);
      out.u8(symbol.binding != Binding::Local);
      out.unsigned_leb(number_of(heading.file));
      out.unsigned_leb(heading.line);
      refer(entries_, each.account->section, each.account->offset);
      out.u32(each.account->size);
    }
    out.u8(0);
    end_length(entries_, length);
  }

  void add_line_header() {
    ByteWriter out = writer(lines_);
    out.u16(dwarf_version);
    const std::uint32_t length = begin_length(lines_);
    out.u8(1);  // The bytes in the shortest instruction,
    out.u8(1);  // and the operations in the longest.
    out.u8(1);  // Every row is a good place for a breakpoint.
    out.u8(0);  // The base and the range of the one-byte opcodes, which we don't use.
    out.u8(1);
    out.u8(std::size(line_opcode::operand_counts) + 1);
    out.append(line_opcode::operand_counts);

    std::vector<std::uint32_t> folders;  // For each file. The unit's own folder is number 0.
    std::uint32_t folder_count = 0;
    for (const DebugInfo::File* file : files_) {
      const bool is_own = file->directory.empty() || file->directory == files_[0]->directory;
      if (!is_own) append_string(out, file->directory);
      folders.push_back(is_own ? 0 : ++folder_count);
    }
    out.u8(0);
    for (std::size_t at = 0; at < files_.size(); ++at) {
      append_string(out, files_[at]->name);
      out.unsigned_leb(folders[at]);
      out.u16(0);  // Its time and its size are unknown.
    }
    out.u8(0);
    end_length(lines_, length);
  }

  // One function's rows. Each sequence starts afresh, at line 1 of file 1.
  void add_sequence(const Account& account, std::span<const LineRow> rows) {
    using namespace line_opcode;
    ByteWriter out = writer(lines_);
    out.append({{extended, 1 + address_bytes, set_address}});
    refer(lines_, account.section, account.offset);
    std::uint32_t offset = 0, file = 1, line = 1;
    const auto advance_to = [&](std::uint32_t next) {
      out.u8(advance_address);
      out.unsigned_leb(next - std::exchange(offset, next));
    };
    for (const LineRow& row : rows) {
      advance_to(row.offset);
      if (row.line && number_of(row.line.file) != file) {
        file = number_of(row.line.file);
        out.u8(set_file);
        out.unsigned_leb(file);
      }
      out.u8(advance_line);
      out.signed_leb(std::int64_t{row.line.line} - std::exchange(line, row.line.line));
      if (row.ends_prologue) out.u8(end_prologue);
      out.u8(add_row);
    }
    advance_to(account.size);
    out.append({{extended, 1, end_sequence}});
  }

  const ir::Module& module_;
  const DebugInfo& debug_;
  Image& image_;
  const SectionId layouts_ = add_section(".debug_abbrev");
  const SectionId entries_ = add_section(".debug_info");
  const SectionId lines_ = add_section(".debug_line");
  // Those of the unit that is being written.
  std::vector<const DebugInfo::File*> files_;
  std::map<std::pair<std::string_view, std::string_view>, std::uint32_t> file_numbers_;
};

}  // namespace

void add_line_table(const ir::Module& module, std::span<const EmittedFunction> functions,
                    Image& image) {
  std::map<SectionId, std::vector<EmittedFunction>> units;
  for (const EmittedFunction& each : functions) {
    const Position define = module.globals[each.function->global].position;
    if (each.account->size != 0 && module.source->debug_info().line_at(define)) {
      units[each.account->section].push_back(each);
    }
  }
  if (units.empty()) return;
  LineTableWriter writer(module, image);
  for (const auto& [section, members] : units) writer.add_unit(members);
}

}  // namespace rootwalk::emit
