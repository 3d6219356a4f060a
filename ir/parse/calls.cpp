// Reads calls and invokes, with their operand bundles. Not everything that is written as a call
// stays one:
//
//   - gc.statepoint, gc.result and gc.relocate become instructions of their own (statepoints.cpp);
//   - an empty `asm` becomes a fence (assembly.cpp);
//   - a call that only carries debug information is dropped;
//   - a few intrinsics, such as `llvm.modf`, are *expanded* into plain instructions, so that no
//     later stage need know of them. That is the first half of this file.

#include <algorithm>
#include <bit>
#include <cmath>
#include <initializer_list>

#include "ir/input.h"
#include "ir/parse/reader.h"
#include "ir/printer.h"
#include "ir/prose.h"
#include "ir/spelling.h"

namespace rootwalk::ir {
namespace {

// Writes a call of an intrinsic out as plain instructions. The statement becomes the last of them,
// and any others are added before it.
class Expander {
 public:
  Expander(Reader& reader, std::string_view intrinsic)
      : reader_(reader),
        module_(reader.module),
        intrinsic_(intrinsic),
        written_(reader.written),
        statement_(reader.statement),
        result_(reader.statement.value.type) {}

  void is_constant() { answer(0); }
  void saturate_signed() { saturate(Opcode::FPToSI); }
  void saturate_unsigned() { saturate(Opcode::FPToUI); }

  // An unknown size is at least 0 and at most -1.
  void object_size() {
    const bool wants_least = constant_argument(reader_, 1, "the choice of bound", 1) != 0;
    answer(wants_least ? 0 : -1);
  }

  // C's `modf`: the fraction and the whole part, both with the argument's sign. Infinity has no
  // fraction, which subtraction alone would get wrong.
  void modf() {
    const WrittenArgument& x = floating_argument();
    if (module_.types[result_].kind != TypeKind::Struct ||
        module_.types[result_].members != std::vector{x.type, x.type}) {
      fail_at(written_.position, "@{} gives a struct of two of its argument's type", intrinsic_);
    }
    const ValueId whole = call("trunc", x.type, {x.value});
    const ValueId is_whole = compare(Predicate::Oeq, x, whole);
    ValueId fraction = add({.opcode = Opcode::FSub, .type = x.type}, {x.value, whole});
    fraction =
        add({.opcode = Opcode::Select, .type = x.type}, {is_whole, module_.zero(x.type), fraction});
    fraction = call("copysign", x.type, {fraction, x.value});
    const ValueId half = add({.opcode = Opcode::InsertValue, .type = result_},
                             {module_.poison(result_), fraction, module_.number(types::i32, 0)});
    finish(Opcode::InsertValue, {half, whole, module_.number(types::i32, 1)});
  }

 private:
  // `is.constant` and `objectsize` are questions for an optimizer, to which "unknown" is always a
  // right answer. An instruction can't be a constant, so the answer is a `freeze` of one.
  void answer(std::int64_t number) {
    if (statement_.value.opcode == Opcode::Invoke ||
        module_.types[result_].kind != TypeKind::Integer) {
      fail_at(written_.position, "@{} must be called, and gives an integer", intrinsic_);
    }
    finish(Opcode::Freeze, {module_.number(result_, number)});
  }

  // A conversion that gives the nearest integer for what is out of range, and 0 for a NaN. Clang
  // makes one of a conversion that is then clamped. The bounds are powers of two, and so are exact.
  void saturate(Opcode conversion) {
    const WrittenArgument& x = floating_argument();
    if (lane_of(result_).kind != TypeKind::Integer ||
        result_ != with_lanes_of(module_.types, x.type, module_.types.lane_type(result_))) {
      fail_at(written_.position, "@{} gives an integer for each lane", intrinsic_);
    }
    const bool is_signed = conversion == Opcode::FPToSI;
    const int digits = static_cast<int>(lane_of(result_).bits) - (is_signed ? 1 : 0);
    const Wide greatest = digits == 0 ? 0 : ~Wide{0} >> (128 - digits);
    const Wide least = is_signed ? ~greatest : 0;
    const ValueId floor = is_signed ? power_of_two(x.type, -1, digits) : module_.zero(x.type);

    const ValueId is_below = compare(Predicate::Olt, x, floor);
    const ValueId is_above = compare(Predicate::Oge, x, power_of_two(x.type, 1, digits));
    const ValueId is_nan = compare(Predicate::Uno, x, x.value);
    const Value select{.opcode = Opcode::Select, .type = result_};
    ValueId integer = add({.opcode = conversion, .type = result_}, {x.value});
    integer = add(select, {is_below, in_each_lane(result_, least), integer});
    integer = add(select, {is_above, in_each_lane(result_, greatest), integer});
    finish(Opcode::Select, {is_nan, module_.zero(result_), integer});
  }

  const WrittenArgument& floating_argument() const {
    if (statement_.value.opcode == Opcode::Invoke || written_.arguments.size() != 1 ||
        !lane_of(written_.arguments[0].type).is_floating()) {
      fail_at(written_.position, "@{} must be called, with one floating-point argument",
              intrinsic_);
    }
    return written_.arguments[0];
  }

  const Type& lane_of(TypeId type) const { return module_.types[module_.types.lane_type(type)]; }

  ValueId in_each_lane(TypeId type, Wide bits) {
    const ValueId lane = wide_number(module_, module_.types.lane_type(type), bits);
    if (module_.types[type].kind != TypeKind::Vector) return lane;
    return module_.constants.aggregate(type, std::vector(module_.types[type].count, lane));
  }

  ValueId power_of_two(TypeId type, double sign, int exponent) {
    if (lane_of(type).kind == TypeKind::Double) {
      return in_each_lane(type, std::bit_cast<std::uint64_t>(std::ldexp(sign, exponent)));
    }
    return in_each_lane(
        type, std::bit_cast<std::uint32_t>(std::ldexp(static_cast<float>(sign), exponent)));
  }

  ValueId add(Value value, std::initializer_list<ValueId> operands) {
    value.position = written_.position;
    return reader_.builder.add_unnamed(value, operands);
  }

  ValueId compare(Predicate predicate, const TypedOperand& left, ValueId right) {
    const TypeId type = with_lanes_of(module_.types, left.type, types::i1);
    return add({.opcode = Opcode::FCmp, .predicate = predicate, .type = type}, {left.value, right});
  }

  // Calls an intrinsic whose result and arguments all have one type.
  ValueId call(std::string_view name, TypeId type, std::initializer_list<ValueId> arguments) {
    Token token{reader_.in.keep(fmt::format("llvm.{}.{}", name, mangle(module_, type)))};
    token.position = written_.position;
    const TypeId signature = module_.types.function(type, std::vector(arguments.size(), type));
    std::vector operands{module_.address_of(called_intrinsic(reader_, token, signature))};
    operands.insert(operands.end(), arguments);
    const CallId id = reader_.builder.function().calls.add(
        {.signature = signature, .argument_count = static_cast<std::uint32_t>(arguments.size())});
    return reader_.builder.add_unnamed(
        {.opcode = Opcode::Call, .type = type, .call = id, .position = written_.position},
        operands);
  }

  void finish(Opcode opcode, std::initializer_list<ValueId> operands) {
    statement_.value.opcode = opcode;
    statement_.operands = operands;
  }

  Reader& reader_;
  Module& module_;
  std::string_view intrinsic_;
  const WrittenCall& written_;
  Statement& statement_;
  TypeId result_;
};

struct Expansion {
  std::string_view prefix;
  void (Expander::*expand)();
};

constexpr Expansion expansions[] = {
    {"llvm.is.constant", &Expander::is_constant},
    {"llvm.objectsize", &Expander::object_size},
    {"llvm.fptosi.sat", &Expander::saturate_signed},
    {"llvm.fptoui.sat", &Expander::saturate_unsigned},
    {"llvm.modf", &Expander::modf},
};

const Expansion* find_expansion(std::string_view intrinsic) {
  for (const Expansion& expansion : expansions) {
    if (intrinsic.starts_with(expansion.prefix)) return &expansion;
  }
  return nullptr;
}

bool is_dropped(std::string_view intrinsic) {
  return intrinsic.starts_with("llvm.dbg.") || intrinsic == "llvm.experimental.noalias.scope.decl";
}

// These become instructions or nothing, so they are not in the table of ir/intrinsic.h.
bool is_known_to_parser(std::string_view intrinsic) {
  return intrinsic.starts_with(relocate_intrinsic) || intrinsic.starts_with(statepoint_intrinsic) ||
         intrinsic.starts_with(result_intrinsic) || is_dropped(intrinsic) ||
         find_expansion(intrinsic) != nullptr;
}

// Keeps the storage, for the next call.
void clear(WrittenCall& written) {
  written.call = {};
  written.callee = {};
  written.arguments.clear();
  WrittenAttributes& attributes = written.attributes;
  attributes.function = attributes.result = {};
  attributes.parameters.clear();
  attributes.statepoint_id.reset();
  attributes.patch_bytes.reset();
  attributes.groups.clear();
  for (Bundle* bundle : {&written.deopt, &written.transition, &written.live, &written.unknown}) {
    bundle->is_present = false;
    bundle->values.clear();
  }
}

// Returns the callee's name if it is an intrinsic. An unknown one is refused before its arguments
// are read, because they may be unreadable too.
Token read_callee(Reader& reader, std::uint32_t address_space) {
  Lexer& in = reader.in;
  if (in.accept("asm")) {  // Only a lenient reader comes here with one.
    while (!in.at('(')) in.skip_group();
    call_unknown_leaf(reader);
    return {};
  }
  if (!in.at(TokenKind::Global) || !names_intrinsic(reader.module, in.token().text)) {
    const TypeId type =
        address_space == 0 ? types::pointer : reader.module.types.pointer(address_space);
    reader.written.callee = read_operand(reader, type);
    return {};
  }
  const Token name = in.take(TokenKind::Global);
  if (!is_known_to_parser(name.text) && reader.globals.find(name) == no_index &&
      !find_intrinsic(name.text)) {
    if (!in.is_lenient) fail_at(name.position, "unsupported intrinsic @{}", name.text);
    call_unknown_leaf(reader);
    return {};
  }
  return name;
}

void read_arguments(Reader& reader) {
  Lexer& in = reader.in;
  std::vector<WrittenArgument>& arguments = reader.written.arguments;
  in.expect('(');
  in.list_until(')', [&] {
    const Position position = in.position();
    if (in.at("...")) fail_at(position, "unsupported: passing `...` on in a 'musttail' call");
    const TypeId type = read_value_type(reader);
    refuse_x87(reader.module, type, position);
    const TypeId pointee =
        read_parameter_attributes(reader, reader.written.attributes, arguments.size());
    arguments.push_back({{type, read_operand(reader, type), position}, pointee});
  });
}

// LLVM gives these a meaning, so ignoring one would be wrong. A bundle that LLVM has never heard of
// means nothing, and gets only a warning.
constexpr std::string_view unsupported_bundles[] = {
    "cfguardtarget", "clang.arc.attachedcall", "convergencectrl", "deactivation-symbol",
    "kcfi",          "preallocated",           "ptrauth"};

void read_bundle(Reader& reader, std::string_view intrinsic) {
  Lexer& in = reader.in;
  WrittenCall& written = reader.written;
  const Token tag = in.expect(TokenKind::String, "the name of an operand bundle");
  const bool is_statepoint = intrinsic.starts_with(statepoint_intrinsic);
  Bundle* bundle = &written.unknown;
  if (tag.text == "deopt") {
    bundle = &written.deopt;
  } else if (tag.text == "gc-transition") {
    bundle = &written.transition;
  } else if (tag.text == "gc-live" && is_statepoint) {
    bundle = &written.live;
  } else if (tag.text == "funclet") {
    fail_at(tag.position, "unsupported Windows funclet bundle");
  } else if (std::ranges::count(unsupported_bundles, tag.text) != 0) {
    fail_at(tag.position, "unsupported operand bundle \"{}\"", tag.text);
  } else if (is_statepoint) {
    reader.warn(Warning::IgnoredBundle, tag.position,
                fmt::format("unknown operand bundle \"{}\"; references to relocate "
                            "belong in one named \"gc-live\"",
                            tag.text));
  } else if (intrinsic != "llvm.assume") {  // Whose bundles are only hints.
    reader.warn(Warning::IgnoredBundle, tag.position,
                fmt::format("the operand bundle \"{}\" is ignored", tag.text));
  }
  if (bundle->is_present && bundle != &written.unknown) {
    fail_at(tag.position, "a call can have only one \"{}\" bundle", tag.text);
  }
  bundle->is_present = true;
  in.expect('(');
  in.list_until(')', [&] { bundle->values.push_back(read_typed_operand(reader).value); });
}

void read_attributes_and_bundles(Reader& reader, std::string_view intrinsic) {
  while (accept_function_attribute(reader, reader.written.attributes)) continue;
  if (reader.in.accept('[')) reader.in.list_until(']', [&] { read_bundle(reader, intrinsic); });
}

// The last arguments of `llvm.experimental.stackmap` and `patchpoint` are only recorded: see Call.
void set_recorded_values_apart(Reader& reader, Intrinsic intrinsic) {
  WrittenCall& written = reader.written;
  if (written.deopt.is_present || written.transition.is_present) {
    fail_at(written.position, "unsupported operand bundle on a stackmap or patchpoint");
  }
  constant_argument(reader, 1, "the number of bytes to patch", limits::sled_bytes);
  std::size_t kept = 2;
  if (intrinsic == Intrinsic::PatchPoint) {
    kept =
        4 + constant_argument(reader, 3, "the number of arguments", written.arguments.size() - 4);
  }
  for (const WrittenArgument& argument : std::span(written.arguments).subspan(kept)) {
    written.deopt.values.push_back(argument.value);
  }
  written.arguments.resize(kept);
}

void finish_call(Reader& reader) {
  WrittenCall& written = reader.written;
  std::vector<ValueId>& operands = reader.statement.operands;
  operands.push_back(written.callee);
  for (const WrittenArgument& argument : written.arguments) operands.push_back(argument.value);
  for (const Bundle* bundle : {&written.deopt, &written.transition, &written.live}) {
    operands.insert(operands.end(), bundle->values.begin(), bundle->values.end());
  }
  Call& call = written.call;
  call.attributes = intern_attributes(reader, written.attributes);
  call.has_deopt = written.deopt.is_present;
  call.has_transition = written.transition.is_present;
  call.argument_count = written.arguments.size();
  call.deopt_count = written.deopt.values.size();
  call.transition_count = written.transition.values.size();
  reader.statement.value.call = reader.builder.function().calls.add(call);
}

// Decides what instruction the call is. `written_type` is its result, or its whole signature.
void interpret(Reader& reader, const Token& intrinsic, TypeId written_type) {
  Module& module = reader.module;
  Value& value = reader.statement.value;
  const bool is_signature = module.types[written_type].kind == TypeKind::Function;
  if (intrinsic.text.starts_with(statepoint_intrinsic)) {
    require_type(reader, value.position, value.type, types::token);
    unwrap_statepoint(reader);
    finish_call(reader);
  } else if (intrinsic.text.starts_with(result_intrinsic)) {
    make_projection(reader, Opcode::GcResult);
  } else if (intrinsic.text.starts_with(relocate_intrinsic)) {
    make_projection(reader, Opcode::GcRelocate);
  } else if (const Expansion* expansion = find_expansion(intrinsic.text)) {
    (Expander(reader, intrinsic.text).*expansion->expand)();
  } else {
    const TypeId signature = is_signature ? written_type : implied_signature(reader, written_type);
    reader.written.call.signature = signature;
    if (intrinsic) {
      const GlobalId callee = called_intrinsic(reader, intrinsic, signature);
      reader.written.callee = module.address_of(callee);
      const Intrinsic which = module.globals[callee].intrinsic;
      if (makes_plain_record(which)) set_recorded_values_apart(reader, which);
    }
    finish_call(reader);
  }
}

}  // namespace

bool read_call(Reader& reader, TailMarker tail) {
  Lexer& in = reader.in;
  WrittenCall& written = reader.written;
  const bool is_invoke = reader.statement.value.opcode == Opcode::Invoke;
  clear(written);
  written.position = reader.statement.value.position;
  written.call.tail = tail;
  while (in.accept(WordClass::Flag)) continue;
  written.call.convention = read_convention(reader);
  written.attributes.result = read_result_attributes(reader);
  const std::uint32_t address_space = read_address_space(in);
  const TypeId written_type = read_type(reader);
  const bool is_assembly = !in.is_lenient && in.accept("asm");
  const std::string_view constraints = is_assembly ? read_empty_assembly(in) : "";
  const Token intrinsic = is_assembly ? Token{} : read_callee(reader, address_space);

  if (is_dropped(intrinsic.text) && !is_invoke) {
    reader.has_debug_records |= intrinsic.text.starts_with("llvm.dbg.");
    in.skip_group();
    read_attributes_and_bundles(reader, intrinsic.text);
    return false;
  }
  read_arguments(reader);
  read_attributes_and_bundles(reader, intrinsic.text);
  if (is_invoke) {
    in.expect("to");
    reader.statement.targets.push_back(read_label(reader));
    in.expect("unwind");
    reader.statement.targets.push_back(read_label(reader));
  }
  const Type& type = reader.module.types[written_type];
  reader.statement.value.type = type.kind == TypeKind::Function ? type.element : written_type;
  if (is_assembly) {
    replace_assembly(reader, constraints);
  } else {
    interpret(reader, intrinsic, written_type);
  }
  return true;
}

TypeId implied_signature(Reader& reader, TypeId result) {
  std::vector<TypeId>& types = reader.written.argument_types;
  types.clear();
  for (const WrittenArgument& argument : reader.written.arguments) types.push_back(argument.type);
  return reader.module.types.function(result, types);
}

std::uint64_t constant_argument(const Reader& reader, std::size_t index, std::string_view role,
                                std::uint64_t most) {
  const Module& module = reader.module;
  const std::vector<WrittenArgument>& arguments = reader.written.arguments;
  if (index >= arguments.size()) {
    fail_at(reader.written.position, "too few arguments: {} is missing", role);
  }
  const WrittenArgument& argument = arguments[index];
  if (!is_number(module, argument.value) || module.types[argument.type].kind != TypeKind::Integer) {
    fail_at(argument.position, "{} must be a constant integer", role);
  }
  const std::uint64_t value = module.constants[argument.value].low;
  if (value > most) {
    fail_at(argument.position, "{} is {}, but can be at most {}", role, value, most);
  }
  return value;
}

}  // namespace rootwalk::ir
