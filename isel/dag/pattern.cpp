#include "isel/dag/pattern.h"

namespace rootwalk::isel {

using machine::Opcode;

Opcode opcode_of(Op op) {
  switch (op) {
    case Op::Add: return Opcode::Add;
    case Op::Sub: return Opcode::Sub;
    case Op::Mul: return Opcode::Multiply;
    case Op::And: return Opcode::And;
    case Op::Or: return Opcode::Or;
    case Op::Xor: return Opcode::Xor;
    case Op::Shl: return Opcode::ShiftLeft;
    case Op::LShr: return Opcode::ShiftRight;
    case Op::AShr: return Opcode::ShiftRightSigned;
    case Op::RotateLeft: return Opcode::RotateLeft;
    case Op::MulHighUnsigned: return Opcode::MultiplyWide;
    case Op::MulHighSigned: return Opcode::MultiplyWideSigned;
    case Op::UDiv:
    case Op::URem: return Opcode::Divide;
    case Op::SDiv:
    case Op::SRem: return Opcode::DivideSigned;
    case Op::ByteSwap: return Opcode::ByteSwap;
    case Op::ScanForward: return Opcode::ScanForward;
    case Op::ScanReverse: return Opcode::ScanReverse;
    case Op::ZeroExtend: return Opcode::ZeroExtend;
    case Op::SignExtend: return Opcode::SignExtend;
    case Op::MoveBits: return Opcode::MoveBits;
    case Op::Compare: return Opcode::SetIf;
    case Op::Select: return Opcode::ConditionalMove;
    case Op::FAdd: return Opcode::FloatAdd;
    case Op::FSub: return Opcode::FloatSub;
    case Op::FMul: return Opcode::FloatMultiply;
    case Op::FDiv: return Opcode::FloatDivide;
    case Op::FAnd: return Opcode::FloatAnd;
    case Op::FXor: return Opcode::FloatXor;
    case Op::FSqrt: return Opcode::FloatSqrt;
    case Op::IntToFloat: return Opcode::IntegerToFloat;
    case Op::FloatToInt: return Opcode::FloatToInteger;
    case Op::FloatToFloat: return Opcode::FloatToFloat;
    case Op::JoinHalves: return Opcode::JoinHalves;
    case Op::HighHalf: return Opcode::HighHalf;
    case Op::OutgoingAddress: return Opcode::Lea;
    case Op::Load: return Opcode::Load;
    case Op::Store: return Opcode::Store;
    case Op::Branch: return Opcode::Branch;
    default: return Opcode::Copy;
  }
}

Opcode packed_opcode_of(Op op) {
  switch (op) {
    case Op::Add: return Opcode::PackedAdd;
    case Op::Sub: return Opcode::PackedSub;
    case Op::And: return Opcode::PackedAnd;
    case Op::Or: return Opcode::PackedOr;
    case Op::Xor: return Opcode::PackedXor;
    case Op::FAdd: return Opcode::PackedFloatAdd;
    case Op::FSub: return Opcode::PackedFloatSub;
    case Op::FMul: return Opcode::PackedFloatMultiply;
    case Op::FDiv: return Opcode::PackedFloatDivide;
    default: return opcode_of(op);
  }
}

}  // namespace rootwalk::isel
