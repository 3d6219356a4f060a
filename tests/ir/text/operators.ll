; Each operator, cast, condition and ordering. tables_test.cpp asks for a line here for a new one.
define void @operators(i32 %a, i32 %b, double %x, double %y) {
  %add = add nuw nsw i32 %a, %b
  %sub = sub nuw nsw i32 %a, %b
  %mul = mul nuw nsw i32 %a, %b
  %udiv = udiv exact i32 %a, %b
  %sdiv = sdiv exact i32 %a, %b
  %urem = urem i32 %a, %b
  %srem = srem i32 %a, %b
  %shl = shl nuw nsw i32 %a, %b
  %lshr = lshr exact i32 %a, %b
  %ashr = ashr exact i32 %a, %b
  %and = and i32 %a, %b
  %or = or disjoint i32 %a, %b
  %xor = xor i32 %a, %b
  %fadd = fadd double %x, %y
  %fsub = fsub double %x, %y
  %fmul = fmul double %x, %y
  %fdiv = fdiv double %x, %y
  %frem = frem double %x, %y
  ret void
}

define void @casts(i32 %a, float %f, double %x, ptr %p) {
  %trunc = trunc nuw nsw i32 %a to i8
  %zext = zext i32 %a to i64
  %sext = sext i32 %a to i64
  %fptrunc = fptrunc double %x to float
  %fpext = fpext float %f to double
  %fptoui = fptoui double %x to i32
  %fptosi = fptosi double %x to i32
  %uitofp = uitofp i32 %a to double
  %sitofp = sitofp i32 %a to double
  %ptrtoint = ptrtoint ptr %p to i64
  %inttoptr = inttoptr i32 %a to ptr
  %bitcast = bitcast i32 %a to <2 x i16>
  %addrspacecast = addrspacecast ptr %p to ptr addrspace(1)
  ret void
}

define void @conditions(i32 %a, i32 %b, double %x, double %y) {
  %eq = icmp eq i32 %a, %b
  %ne = icmp ne i32 %a, %b
  %ugt = icmp ugt i32 %a, %b
  %uge = icmp uge i32 %a, %b
  %ult = icmp ult i32 %a, %b
  %ule = icmp ule i32 %a, %b
  %sgt = icmp sgt i32 %a, %b
  %sge = icmp sge i32 %a, %b
  %slt = icmp slt i32 %a, %b
  %sle = icmp sle i32 %a, %b
  %ffalse = fcmp false double %x, %y
  %foeq = fcmp oeq double %x, %y
  %fogt = fcmp ogt double %x, %y
  %foge = fcmp oge double %x, %y
  %folt = fcmp olt double %x, %y
  %fole = fcmp ole double %x, %y
  %fone = fcmp one double %x, %y
  %ford = fcmp ord double %x, %y
  %fueq = fcmp ueq double %x, %y
  %fugt = fcmp ugt double %x, %y
  %fuge = fcmp uge double %x, %y
  %fult = fcmp ult double %x, %y
  %fule = fcmp ule double %x, %y
  %fune = fcmp une double %x, %y
  %funo = fcmp uno double %x, %y
  %ftrue = fcmp true double %x, %y
  br label %done
done:
  ret void
}

define void @orderings(ptr %p) {
  %unordered = load atomic i32, ptr %p unordered, align 4
  store atomic i32 0, ptr %p monotonic, align 4
  fence acq_rel
  %old = atomicrmw volatile umax ptr %p, i16 1 syncscope("singlethread") monotonic
  %swapped = atomicrmw xchg ptr %p, ptr null acquire, align 16
  %pair = cmpxchg weak volatile ptr %p, i64 0, i64 1 release seq_cst
  ret void
}
