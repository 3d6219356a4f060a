#include "runtime/stack/unwind_rule.h"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <vector>

#include "runtime/format/dwarf_registers.h"

// libgcc's search for the table of the function around an address. It knows the tables of every
// loaded file and those given to __register_frame.
struct FunctionBases {
  void* text;
  void* data;
  void* function;
};
extern "C" const std::uint8_t* _Unwind_Find_FDE(void* address, FunctionBases* bases);

namespace rootwalk::runtime {
namespace {

// DWARF 5, section 6.4.2. The first three keep an operand in their low six bits.
enum class Opcode : std::uint8_t {
  Advance = 0x40,
  Offset = 0x80,
  Restore = 0xC0,
  Nop = 0x00,
  Advance1 = 0x02,
  Advance2 = 0x03,
  Advance4 = 0x04,
  OffsetExtended = 0x05,
  RestoreExtended = 0x06,
  Undefined = 0x07,
  SameValue = 0x08,
  RememberState = 0x0A,
  RestoreState = 0x0B,
  DefineEnd = 0x0C,
  DefineEndRegister = 0x0D,
  DefineEndOffset = 0x0E,
  DefineEndExpression = 0x0F,
  Expression = 0x10,
  OffsetSigned = 0x11,
  DefineEndSigned = 0x12,
  DefineEndOffsetSigned = 0x13,
  ArgumentsSize = 0x2E,
};

constexpr std::uint8_t register_plus_offset = 0x70;  // DW_OP_breg0
constexpr std::uint8_t dereference = 0x06;           // DW_OP_deref

// These tables are part of the running program, and as trustworthy as its code.
struct Cursor {
  const std::uint8_t* next = nullptr;
  const std::uint8_t* end = nullptr;

  template <typename T>
  T read() {
    T value;
    std::memcpy(&value, next, sizeof value);
    next += sizeof value;
    return value;
  }

  std::int64_t read_leb128(bool is_signed = false) {
    std::uint64_t value = 0;
    int shift = 0;
    std::uint8_t byte = 0x80;
    for (; (byte & 0x80) && shift < 64; shift += 7) {
      byte = *next++;
      value |= std::uint64_t{byte & 0x7Fu} << shift;
    }
    if (is_signed && (byte & 0x40) && shift < 64) value |= ~std::uint64_t{0} << shift;
    return value;
  }

  std::int64_t read_signed_leb128() { return read_leb128(true); }

  Cursor read_block() {
    const std::size_t size = read_leb128();
    next += size;
    return {next - size, next};
  }

  // The low bits of a pointer's encoding give its size.
  void skip_pointer(std::uint8_t encoding) {
    constexpr std::array<int, 8> sizes = {8, 0, 2, 4, 8};
    const int size = sizes[encoding & 7];
    if (size == 0) read_leb128();
    next += size;
  }
};

Cursor open_entry(const std::uint8_t* start) {
  Cursor entry{start};
  const auto length = entry.read<std::uint32_t>();
  entry.end = entry.next + length;
  return entry;
}

// A function's table (its FDE) together with the part it shares with others (its CIE).
struct Program {
  std::int64_t code_unit = 1;
  std::int64_t data_unit = 1;
  bool is_signal_frame = false;
  Cursor shared;
  Cursor own;
};

Program read_program(const std::uint8_t* table) {
  Program program;
  Cursor& own = program.own = open_entry(table);
  const std::uint8_t* link = own.next;
  Cursor& shared = program.shared = open_entry(link - own.read<std::int32_t>());

  shared.next += 5;  // Its id and version.
  const std::string_view extras = reinterpret_cast<const char*>(shared.next);
  shared.next += extras.size() + 1;
  program.code_unit = shared.read_leb128();
  program.data_unit = shared.read_signed_leb128();
  shared.read_leb128();  // The return address's column.

  std::uint8_t address_encoding = 0;
  Cursor data = extras.starts_with('z') ? shared.read_block() : Cursor{};
  for (const char extra : extras) {
    if (extra == 'R') address_encoding = data.read<std::uint8_t>();
    if (extra == 'P') data.skip_pointer(data.read<std::uint8_t>());
    if (extra == 'L') data.read<std::uint8_t>();
    if (extra == 'S') program.is_signal_frame = true;
  }

  own.skip_pointer(address_encoding);  // The function's start and size.
  own.skip_pointer(address_encoding);
  if (extras.starts_with('z')) own.read_block();
  return program;
}

// What the program knows at one address.
struct Row {
  enum class State : std::uint8_t { Unchanged, Saved, Undefined };
  struct Column {
    State state = State::Unchanged;
    Place slot;
  };

  Place frame_end;
  bool frame_end_is_stored = false;
  std::array<Column, dwarf::return_address + 2> columns;  // The last takes all other registers.

  Column& operator[](std::uint64_t number) { return columns[std::min(number, columns.size() - 1)]; }
};

class Interpreter {
 public:
  Interpreter(const Program& program, Address function, Address return_address)
      : program_(program), address_(function), return_address_(return_address) {
    run(program.shared);
    initial_ = row_;
    run(program.own);
  }

  UnwindRule rule() {
    const Row::Column& return_address = row_[dwarf::return_address];
    if (return_address.state == Row::State::Undefined) return {Unwinding::Outermost};
    if (!understood_ || !is_recoverable(row_.frame_end.base) ||
        return_address.slot.base != frame_end_base || return_address.slot.offset != -8) {
      return {Unwinding::Unsupported};
    }

    UnwindRule rule{Unwinding::Possible, row_.frame_end_is_stored, 0, row_.frame_end};
    for (std::uint8_t number = 0; number <= dwarf::r15; ++number) {
      const auto& [state, slot] = row_[number];
      if (!dwarf::is_callee_saved(number) || state == Row::State::Unchanged) continue;
      if (state == Row::State::Undefined) return {Unwinding::Unsupported};
      rule.saved[rule.saved_count++] = {number, slot};
    }
    return rule;
  }

 private:
  static bool is_recoverable(std::uint64_t number) {
    return number == dwarf::rsp || dwarf::is_callee_saved(number);
  }

  // Stops short of the return address: the row we want is the call instruction's.
  void run(Cursor code) {
    while (understood_ && code.next < code.end && address_ < return_address_) execute(code);
  }

  void execute(Cursor& code) {
    const auto byte = code.read<std::uint8_t>();
    const std::uint8_t operand = byte & 0x3F;
    switch (static_cast<Opcode>(byte > 0x3F ? byte & 0xC0 : byte)) {
      case Opcode::Advance: return advance(operand);
      case Opcode::Advance1: return advance(code.read<std::uint8_t>());
      case Opcode::Advance2: return advance(code.read<std::uint16_t>());
      case Opcode::Advance4: return advance(code.read<std::uint32_t>());

      case Opcode::Offset: return save(operand, code, false);
      case Opcode::OffsetExtended: return save(code.read_leb128(), code, false);
      case Opcode::OffsetSigned: return save(code.read_leb128(), code, true);
      case Opcode::Expression: return save_by_expression(code.read_leb128(), code);
      case Opcode::Restore: return restore(operand);
      case Opcode::RestoreExtended: return restore(code.read_leb128());
      case Opcode::Undefined: row_[code.read_leb128()] = {Row::State::Undefined}; return;
      case Opcode::SameValue: row_[code.read_leb128()] = {Row::State::Unchanged}; return;

      case Opcode::DefineEnd: define_end_register(code); [[fallthrough]];
      case Opcode::DefineEndOffset: row_.frame_end.offset = code.read_leb128(); return;
      case Opcode::DefineEndSigned: define_end_register(code); [[fallthrough]];
      case Opcode::DefineEndOffsetSigned: row_.frame_end.offset = read_offset(code, true); return;
      case Opcode::DefineEndRegister: return define_end_register(code);
      case Opcode::DefineEndExpression: return define_end_by_expression(code.read_block());

      case Opcode::RememberState: return remembered_.push_back(row_);
      case Opcode::RestoreState: return restore_state();
      case Opcode::ArgumentsSize: code.read_leb128(); return;
      case Opcode::Nop: return;
    }
    understood_ = false;
  }

  void advance(std::uint64_t units) { address_ += units * program_.code_unit; }
  void restore(std::uint64_t number) { row_[number] = initial_[number]; }

  std::int64_t read_offset(Cursor& code, bool is_signed) const {
    return code.read_leb128(is_signed) * program_.data_unit;
  }

  void save(std::uint64_t number, Cursor& code, bool is_signed) {
    row_[number] = {Row::State::Saved, {frame_end_base, read_offset(code, is_signed)}};
  }

  void define_end_register(Cursor& code) {
    row_.frame_end.base = code.read_leb128();
    row_.frame_end_is_stored = false;
  }

  void restore_state() {
    understood_ = !remembered_.empty();
    if (!understood_) return;
    row_ = remembered_.back();
    remembered_.pop_back();
  }

  // DWARF's expressions are a whole stack machine, of which compilers use "register + offset" and,
  // for the frame's end, the word stored there.
  Place read_place(Cursor& expression) {
    const std::uint8_t base = expression.read<std::uint8_t>() - register_plus_offset;
    understood_ &= is_recoverable(base);
    return {base, understood_ ? expression.read_signed_leb128() : 0};
  }

  void save_by_expression(std::uint64_t number, Cursor& code) {
    Cursor expression = code.read_block();
    row_[number] = {Row::State::Saved, read_place(expression)};
    understood_ &= expression.next == expression.end;
  }

  void define_end_by_expression(Cursor expression) {
    row_.frame_end = read_place(expression);
    row_.frame_end_is_stored = expression.next < expression.end && *expression.next == dereference;
    understood_ &= expression.next + row_.frame_end_is_stored == expression.end;
  }

  const Program& program_;
  Address address_;
  Address return_address_;
  bool understood_ = true;
  Row row_;
  Row initial_;
  std::vector<Row> remembered_;
};

}  // namespace

UnwindRule find_unwind_rule(Address return_address) {
  // A call that never returns may be its function's last instruction, so look inside the call.
  FunctionBases bases{};
  const std::uint8_t* table = _Unwind_Find_FDE(reinterpret_cast<void*>(return_address - 1), &bases);
  if (!table) return {Unwinding::NoTable};
  const Program program = read_program(table);
  if (program.is_signal_frame) return {Unwinding::SignalHandler};
  return Interpreter(program, reinterpret_cast<Address>(bases.function), return_address).rule();
}

}  // namespace rootwalk::runtime
