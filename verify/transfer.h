// What one instruction does to the demands that flow up through it, and what it demands itself.
// demands.h gives the rules.
#pragma once

#include <span>

#include "verify/code.h"
#include "verify/demand_set.h"
#include "verify/provenance.h"
#include "verify/safepoint.h"

namespace rootwalk::verify {

class Transfer {
 public:
  Transfer(const Code& code, const Safepoints& safepoints, const Provenance& provenance,
           DemandSet& demands)
      : code_(code),
        function_(code.function),
        safepoints_(safepoints),
        provenance_(provenance),
        demands_(demands) {}

  // Turns the demands after an instruction into those before it. `unwinding` are those of a
  // call's landing pad. The instruction's own are added if `adds_uses` is set.
  void step(Point point, std::span<const Demand> unwinding, bool adds_uses);

  Demand demand_for(const machine::Operand& operand, Point use, bool is_current) const;
  Demand renamed(Demand demand, machine::VirtualId value) const;
  [[noreturn]] void refute(const Demand& demand, Fault fault, Point culprit,
                           ir::ValueId other = {}) const;

 private:
  void carry(Place to, Place from, std::uint32_t size);
  void materialize();
  void store(Place to);
  void define(const machine::Operand& result);
  void destroy(Place place, std::uint32_t size = 1);
  void call(std::span<const Demand> unwinding, bool adds_uses);
  void cross(const Safepoint& safepoint, Demand& demand) const;
  void demand_claim(const Claim& claim, bool is_current);
  void add_uses();
  void check_constraints() const;
  bool is_constant(const Demand& demand, const machine::Recipe& recipe) const;

  const Code& code_;
  const machine::Function& function_;
  const Safepoints& safepoints_;
  const Provenance& provenance_;
  DemandSet& demands_;

  Point point_;
  const machine::Instruction* instruction_ = nullptr;
  std::span<const machine::Operand> operands_;
};

}  // namespace rootwalk::verify
