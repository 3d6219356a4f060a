// First take the function's entry in the unwind tables apart, then run its instructions up to the
// call.
//
// An entry has two parts: the function's own (its FDE), and one that it shares with other functions
// (its CIE). Each is a header followed by instructions, which format/dwarf.h lists.
#include "runtime/stack/unwind_rule.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "runtime/events.h"
#include "runtime/format/dwarf.h"
#include "runtime/format/dwarf_cursor.h"
#include "runtime/object.h"

namespace rootwalk::runtime {
namespace {

using dwarf::Cursor;

struct UnwindEntry {
  Address function = 0;
  std::int64_t code_unit = 1;    // Advances are multiples of this,
  std::int64_t data_unit = 1;    // and the offsets of saved registers of this.
  bool is_signal_frame = false;  // The code is what a signal handler returns to.
  Cursor own_data;               // The address of the exception table, if there is one.
  Cursor shared_instructions;
  Cursor own_instructions;
};

// Either part of an entry starts with its length.
Cursor open_part(const std::uint8_t* start) {
  Cursor part{start};
  const auto length = part.read<std::uint32_t>();
  part.end = part.next + length;
  return part;
}

void skip_pointer(Cursor& cursor, std::uint8_t encoding) {
  constexpr std::array<int, 8> sizes = {8, 0, 2, 4, 8};
  const std::uint8_t form = encoding & dwarf::encoding::size_mask;
  if (form == dwarf::encoding::unsigned_leb) cursor.read_unsigned_leb();
  cursor.next += sizes[form];
}

UnwindEntry read_entry(const std::uint8_t* start, Address function) {
  UnwindEntry entry{.function = function};

  Cursor own = open_part(start);
  const std::uint8_t* link = own.next;  // It holds the distance back to the shared part.
  Cursor shared = open_part(link - own.read<std::int32_t>());
  shared.read<std::uint32_t>();  // Its id.
  shared.read<std::uint8_t>();   // Its version.
  const std::string_view extras = reinterpret_cast<const char*>(shared.next);
  shared.next += extras.size() + 1;
  entry.code_unit = static_cast<std::int64_t>(shared.read_unsigned_leb());
  entry.data_unit = shared.read_signed_leb();
  shared.read_unsigned_leb();  // The number that stands for the return address.

  // Each letter of `extras` announces some data, and 'z' says that the data are in one block.
  const bool has_extra_data = extras.starts_with('z');
  Cursor data = has_extra_data ? shared.read_block() : Cursor{};
  std::uint8_t address_encoding = 0;
  for (const char extra : extras) {
    if (extra == 'R') address_encoding = data.read<std::uint8_t>();
    if (extra == 'P') skip_pointer(data, data.read<std::uint8_t>());  // The personality.
    if (extra == 'L') data.read<std::uint8_t>();  // The encoding of the exception table's address.
    if (extra == 'S') entry.is_signal_frame = true;
  }

  skip_pointer(own, address_encoding);  // The function's start.
  skip_pointer(own, address_encoding);  // Its size.
  if (has_extra_data) entry.own_data = own.read_block();
  entry.shared_instructions = shared;
  entry.own_instructions = own;
  return entry;
}

namespace opcode = dwarf::opcode;

// The instructions describe a table with a row for each address and a column for each register.
struct Row {
  enum class State : std::uint8_t { Unchanged, Saved, Undefined };
  struct Column {
    State state = State::Unchanged;
    FrameOffset slot;
  };

  FrameOffset frame_end;
  bool frame_end_is_stored = false;
  std::array<Column, dwarf::return_address + 2> columns;  // The last takes all other registers.

  Column& operator[](std::uint64_t number) {
    return columns[std::min<std::uint64_t>(number, columns.size() - 1)];
  }
};

UnwindRule rule_of(Row row) {
  const Row::Column& return_address = row[dwarf::return_address];
  if (return_address.state == Row::State::Undefined) return {Unwinding::Outermost};
  const bool returns_as_usual = return_address.slot.base == frame_end_base &&
                                return_address.slot.offset == -std::int64_t{word_size};
  if (!returns_as_usual || !dwarf::survives_call(row.frame_end.base)) {
    return {Unwinding::Unsupported};
  }

  UnwindRule rule{.unwinding = Unwinding::Possible,
                  .frame_end_is_stored = row.frame_end_is_stored,
                  .frame_end = row.frame_end};
  for (const std::uint8_t number : dwarf::callee_saved) {
    const auto& [state, slot] = row[number];
    if (state == Row::State::Undefined) return {Unwinding::Unsupported};
    if (state == Row::State::Saved) rule.saved[rule.saved_count++] = {number, slot};
  }
  return rule;
}

class Interpreter {
 public:
  Interpreter(const UnwindEntry& entry, Address return_address)
      : entry_(entry), address_(entry.function), return_address_(return_address) {}

  // The row of the call instruction, or nothing if an instruction on the way is unsupported.
  std::optional<Row> find_row() {
    run(entry_.shared_instructions);
    initial_ = row_;
    run(entry_.own_instructions);
    return is_understood_ ? std::optional(row_) : std::nullopt;
  }

 private:
  void run(Cursor instructions) {
    code_ = instructions;
    while (is_understood_ && !code_.at_end() && address_ < return_address_) execute_next();
  }

  void execute_next() {
    const auto byte = code_.read<std::uint8_t>();
    const std::uint8_t operand = byte & opcode::operand_mask;
    switch (byte > opcode::operand_mask ? byte - operand : byte) {
      case opcode::advance: return advance(operand);
      case opcode::advance_1: return advance(code_.read<std::uint8_t>());
      case opcode::advance_2: return advance(code_.read<std::uint16_t>());
      case opcode::advance_4: return advance(code_.read<std::uint32_t>());

      case opcode::save: return save(operand);
      case opcode::save_extended: return save(code_.read_unsigned_leb());
      case opcode::save_signed: return save_signed(code_.read_unsigned_leb());
      case opcode::save_by_expression: return save_by_expression(code_.read_unsigned_leb());
      case opcode::restore: return restore(operand);
      case opcode::restore_extended: return restore(code_.read_unsigned_leb());
      case opcode::undefined: row_[code_.read_unsigned_leb()] = {Row::State::Undefined}; return;
      case opcode::same_value: row_[code_.read_unsigned_leb()] = {Row::State::Unchanged}; return;

      case opcode::define_end: define_end_register(); [[fallthrough]];
      case opcode::define_end_offset: row_.frame_end.offset = code_.read_unsigned_leb(); return;
      case opcode::define_end_signed: define_end_register(); [[fallthrough]];
      case opcode::define_end_offset_signed: row_.frame_end.offset = read_signed_offset(); return;
      case opcode::define_end_register: return define_end_register();
      case opcode::define_end_by_expression: return define_end_by_expression();

      case opcode::remember_state: return remembered_.push_back(row_);
      case opcode::restore_state: return restore_state();
      case opcode::arguments_size: code_.read_unsigned_leb(); return;
      case opcode::nop: return;
      default: is_understood_ = false;
    }
  }

  void advance(std::uint64_t units) { address_ += units * entry_.code_unit; }

  std::int64_t read_signed_offset() { return code_.read_signed_leb() * entry_.data_unit; }

  void save(std::uint64_t number) {
    const auto units = static_cast<std::int64_t>(code_.read_unsigned_leb());
    row_[number] = {Row::State::Saved, {frame_end_base, units * entry_.data_unit}};
  }

  void save_signed(std::uint64_t number) {
    row_[number] = {Row::State::Saved, {frame_end_base, read_signed_offset()}};
  }

  void restore(std::uint64_t number) { row_[number] = initial_[number]; }

  void define_end_register() {
    row_.frame_end.base = code_.read_unsigned_leb();
    row_.frame_end_is_stored = false;
  }

  void restore_state() {
    is_understood_ = !remembered_.empty();
    if (!is_understood_) return;
    row_ = remembered_.back();
    remembered_.pop_back();
  }

  // DWARF's expressions are a whole stack machine, of which compilers use "register + offset" and,
  // for the frame's end, the word stored there.
  FrameOffset read_register_plus_offset(Cursor& expression) {
    const std::uint8_t base =
        expression.read<std::uint8_t>() - dwarf::expression::register_plus_offset;
    is_understood_ &= dwarf::survives_call(base);
    return {base, is_understood_ ? expression.read_signed_leb() : 0};
  }

  void save_by_expression(std::uint64_t number) {
    Cursor expression = code_.read_block();
    row_[number] = {Row::State::Saved, read_register_plus_offset(expression)};
    is_understood_ &= expression.at_end();
  }

  void define_end_by_expression() {
    Cursor expression = code_.read_block();
    row_.frame_end = read_register_plus_offset(expression);
    row_.frame_end_is_stored = !expression.at_end();
    if (row_.frame_end_is_stored) {
      is_understood_ &= expression.read<std::uint8_t>() == dwarf::expression::dereference;
    }
    is_understood_ &= expression.at_end();
  }

  const UnwindEntry& entry_;
  Cursor code_;
  Address address_;  // The one that `row_` is for.
  Address return_address_;
  bool is_understood_ = true;
  Row row_;
  Row initial_;  // What the shared instructions left, and `restore` goes back to.
  std::vector<Row> remembered_;
};

}  // namespace

UnwindRule read_unwind_rule(const std::uint8_t* start, Address function, Address return_address) {
  const UnwindEntry entry = read_entry(start, function);
  if (entry.is_signal_frame) return {Unwinding::SignalHandler};
  const std::optional<Row> row = Interpreter(entry, return_address).find_row();
  return row ? rule_of(*row) : UnwindRule{Unwinding::Unsupported};
}

const std::uint8_t* find_exception_table(const std::uint8_t* start) {
  Cursor data = read_entry(start, /*function=*/0).own_data;
  const std::uint8_t* field = data.next;
  return data.at_end() ? nullptr : field + data.read<std::int32_t>();
}

}  // namespace rootwalk::runtime
