// How values cross a call in PTX, as LLVM's NVPTX back end has it.
//
// Each argument has a parameter to itself, and so has the result. Nothing runs out, so unlike
// System V this has no counters, and no result ever goes through memory:
//
//     i8, i32, float          .param .b32 NAME
//     i64, ptr, double        .param .b64 NAME
//     <3 x float>             .param .align 16 .b8 NAME[16]     laid out as in memory
//     ptr byval({i8, i32})    .param .align 4 .b8 NAME[8]       the struct, and not its address
//
// A kernel is called by the host, which copies in bytes. So there an i8 takes just one.

#include <fmt/core.h>

#include <algorithm>

#include "ir/prose.h"
#include "target/ptx/parts.h"

namespace rootwalk::ptx {
namespace {

using namespace isel;

constexpr std::uint32_t most_alignment = 128;  // `ptxas` takes no more for a parameter.

void place(Context& context, const CallDescription& call, const Passed& value, Piece& piece) {
  if (piece.content == Piece::Content::Copy) return;  // It fills its parameter.
  const Declaration parameter = declare(context.module.types, value, call.convention);
  const Part& part = context.shapes[value.type].parts[piece.first_part];
  const bool is_array = parameter.alignment != 0;
  piece.offset = part.byte_offset();
  piece.size = is_array ? part.slot_size() : parameter.size;
  piece.alignment = is_array ? parameter.alignment : parameter.size;
}

bool place_results(Context& context, CallLayout& layout) {
  const CallDescription& call = layout.description;
  for (Piece& piece : layout.results) place(context, call, call.result, piece);
  return true;
}

void place_arguments(Context& context, CallLayout& layout) {
  const CallDescription& call = layout.description;
  for (Piece& piece : layout.arguments) place(context, call, call.arguments[piece.argument], piece);
}

}  // namespace

const Convention named_parameters = {
    .stack_alignment = 16,  // What we ask of PTX's `alloca`.
    .packed_lane_bits = [](std::uint64_t /*count*/, unsigned /*bits*/) { return 0U; },
    .place_results = place_results,
    .place_arguments = place_arguments};

Declaration declare(const ir::Types& types, const Passed& value, ir::CallingConvention convention) {
  const bool is_copy = value.attributes.has(ir::Attribute::ByVal) && value.attributes.pointee;
  const ir::Type& type = types[is_copy ? value.attributes.pointee : value.type];
  const auto size = static_cast<std::uint32_t>(type.size);
  if (!is_copy && type.is_scalar() && type.bits <= 64) {
    return {convention == ir::CallingConvention::Kernel ? size : std::max(size, 4U)};
  }
  const std::uint32_t alignment =
      std::max(type.alignment, is_copy ? value.attributes.alignment : 1);
  // PTX has no empty array, so an empty struct takes a byte.
  return {std::max(size, 1U), std::min(alignment, most_alignment)};
}

std::string spell(Declaration declaration, std::string_view name) {
  const auto [size, alignment] = declaration;
  return alignment == 0 ? fmt::format(".param .b{} {}", 8 * size, name)
                        : fmt::format(".param .align {} .b8 {}[{}]", alignment, name, size);
}

std::string spell_signature(const ir::Types& types, const CallDescription& call,
                            std::string_view name) {
  std::string parameters;
  for (std::size_t index = 0; index < call.arguments.size(); ++index) {
    const Declaration parameter = declare(types, call.arguments[index], call.convention);
    append(parameters, "\n    " + spell(parameter, own_parameter(index)), ",");
  }
  std::string rest = fmt::format("{}({})", name, parameters);
  if (call.result.type == ir::types::void_type) return rest;
  return fmt::format("({}) {}", spell(declare(types, call.result, call.convention), own_result),
                     rest);
}

}  // namespace rootwalk::ptx
