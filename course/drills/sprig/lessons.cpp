#include "course/drills/sprig/programs.h"

namespace rootwalk::sprig {

std::span<const Lesson> lessons() {
  static constexpr Lesson all[] = {
      // ---- Numbers ----
      {R"(# A number.
print 42)"},
      {R"(# The input is a variable, and `print` gives what it has printed.
print (print input))"},
      {R"(# Arithmetic. A result needs its tag again.
print (input + 1))"},
      {R"(# A number may be negative.
print (2 - input * 3))"},
      {R"(# A comparison gives the number 1 or 0. Numbers have a sign.
print ((input < 8) + (input < input) * 10 + (0 - input < 1) * 100))"},
      {R"(# The left operand is evaluated first.
print (print 1 + print 2 * print 3 - print 4 < print input))"},

      // ---- Let and If ----
      {R"(# A variable's expression is evaluated once, however often the variable is used.
let x = print input in
print (x * x))"},
      {R"(# An inner variable hides an outer one only for a while.
let x = input in
print ((let x = x + 1 in x * 100) + x))"},
      {R"(# Numbers have 63 bits, and wrap round.
let greatest = 4611686018427387903 in
print greatest; print (greatest + input); print (greatest * input); print (greatest + 1 < 0))"},
      {R"(# Arithmetic keeps every bit. This number is 2 to the power 32.
let big = 4294967296 in
print (big + big); print (input - big); print (big * input); print (input * big);
print (big * big); print (123456789012345678 * 7 - 987654321098765432))"},
      {R"(# A comparison looks at every bit.
let big = 4294967296 in
print (big < input); print (input < big); print (2147483648 < 0); print (0 - big < 0);
print (4611686018427387902 < 4611686018427387903))"},
      {R"(# Two numbers may be so far apart that their difference wraps round.
let greatest = 4611686018427387903 in
let least = greatest + 1 in
print (greatest < 0 - input); print (least < input);
print (least < greatest); print (greatest < least))"},
      {R"(# Only one arm is evaluated.
print (if input < 8 then print 1 else print 2))"},
      {R"(# Every number but 0 is true.
print (if 2 then 1 else 0); print (if 0 - input then 1 else 0); print (if 0 then 1 else 0))"},
      {R"(# A number that has only a high bit set is true too.
print (if 4294967296 then 1 else 0); print (if 4611686018427387903 + 1 then 1 else 0))"},
      {R"(# An arm that has an `if` inside it ends in another block than it began in.
print (if input < 8 then (if input < 5 then 1 else 2) else (if input < 10 then 3 else 4)))"},

      // ---- Pairs ----
      {R"(# A pair, whose first half is evaluated first.
let p = (print input, print 2) in
print (first p); print (second p))"},
      {R"(# The collector reads the fields of p, so the numbers there must have their tags.
let p = (input + input, input < 8) in
let q = (p, nil) in
print (first (first q)); print (second (first q)))"},
      {R"(# The first half is held while the second is made, and both while the pair is.
let p = ((input, 2), (3, 4)) in
print (first (first p)); print (second (second p)))"},
      {R"(# Only p leads to the inner pairs, so the collector must take both its halves for references.
let p = ((input, 2), (3, 4)) in
let other = (5, 6) in
print (first (first p)); print (second (second p)); print (first other))"},
      {R"(# Any number of operands may be waiting, and each of these is a pair.
let p = ((1, 1), ((2, 2), ((3, 3), ((4, 4), ((5, 5), ((6, 6), ((7, 7), ((8, 8), ((9, 9),
    ((10, 10), ((11, 11), ((12, 12), ((13, 13), ((14, 14), ((15, 15), ((16, 16), ((17, 17),
    input))))))))))))))))) in
print (first (first p)); print (first (first (second p))))"},
      {R"(# A pair that has been read from a field may move too.
let inner = first ((input, 2), nil) in
let other = (3, 4) in
print (first inner + second other))"},
      {R"(# What comes out of an `if` may be a number or an object, and may have to move.
let x = if input < 8 then input else (input, 2) in
let other = (3, 4) in
print (if input < 8 then x else first x))"},
      {R"(# Equality. Two pairs are equal only if they are one pair.
let p = (1, 2) in
print (input == input + 0); print (input == 0 - input); print (nil == nil); print (nil == 0);
print (p == p); print (p == (1, 2)); print (p == nil))"},
      {R"(# Two numbers may differ in just one bit, high or low.
let greatest = 4611686018427387903 in
print (4294967296 == 0); print (greatest + 1 == 0); print (greatest == greatest - 1))"},
      {R"(# The left operand moves while the right one is evaluated.
let p = (input, 2) in
print (p == first (p, nil)))"},
      {R"(# The tag tells a number from the rest.
print (is_number input); print (is_number 0); print (is_number nil); print (is_number (1, 2)))"},
      {R"(# A large number is a number too, and a pair holds all of it.
let p = (4611686018427387903, 0 - input) in
print (is_number (first p)); print (is_number (second p)); print (first p); print (second p))"},

      // ---- Functions ----
      {R"(# A function that captures nothing.
print ((fun x -> x + 1) input))"},
      {R"(# A closure moves like any other object, but the address of its code is no reference.
let double x = x + x in
let other = (3, 4) in
print (double input); print (is_number double))"},
      {R"(# A function needs its argument after an allocation, so it needs a stack map.
let wrap x = (x, nil) in
print (first (first (wrap (input, 2)))))"},
      {R"(# A call may collect, so it is no leaf. The caller holds p meanwhile.
let make x = (x, x) in
let p = make input in
let q = make 2 in
print (first p + first q))"},
      {R"(# The closure is evaluated before the argument, and moves while that is.
print ((print 1; fun p -> first p) (print input, nil)))"},
      {R"(# A function captures a number and a pair.
let p = (1, 2) in
let f x = x * 100 + input * 10 + second p in
print (f 7))"},
      {R"(# Two closures of one function each have their own captures.
let adder n = fun x -> x + n in
let f = adder input in
let g = adder 100 in
print (f 1); print (g 1))"},
      {R"(# A closure keeps the variable that it saw, and not a later one of that name.
let x = input in
let f y = x + y in
let x = 100 in
print (f x))"},
      {R"(# Each arm is the first to use a capture.
let f x = (if x < 8 then input else input + 1) + input in
print (f input))"},
      {R"(# Captures of captures: the function of b has no use for p and a but to hand them on.
let p = (input, 2) in
let f a b c = first p * 1000 + first a * 100 + b * 10 + c in
print (f (1, nil) 2 3))"},
      {R"(# A large number is captured, passed and returned.
let big = 4294967296 * input in
let f x = x - big in
print (f 4611686018427387903))"},
      {R"(# There is no limit to the number of variables, or of captures.
let a = input in let b = a+1 in let c = b+1 in let d = c+1 in let e = d+1 in let f = e+1 in
let g = f+1 in let h = g+1 in let i = h+1 in let j = i+1 in let k = j+1 in let l = k+1 in
let m = l+1 in let n = m+1 in let o = n+1 in let p = o+1 in let q = p+1 in let r = q+1 in
let s = r+1 in let t = s+1 in let u = t+1 in let v = u+1 in let w = v+1 in let x = w+1 in
let y = x+1 in let z = y+1 in let aa = z+1 in let bb = aa+1 in let cc = bb+1 in
let dd = cc+1 in let ee = dd+1 in let ff = ee+1 in let gg = ff+1 in let last = (gg, 1) in
let sum more = a+b+c+d+e+f+g+h+i+j+k+l+m+n+o+p+q+r+s+t+u+v+w+x+y+z + aa+bb+cc+dd+ee+ff+gg
    + first last + first more in
print (sum (1, 2)))"},
      {R"(# Nor to how deep functions lie in each other. These are ten.
let digits a b c d e f g h i j =
    ((((((((first a*10 + b)*10 + c)*10 + d)*10 + e)*10 + f)*10 + g)*10 + h)*10 + i)*10 + j in
print (digits (input, nil) 1 2 3 4 5 6 7 8 9))"},
      {R"(# A function calls itself, and its captures are there each time.
let power n = if n == 0 then 1 else input * power (n - 1) in
print (power 5))"},
      {R"(# A function is captured by one inside it.
let gcd a b = if a == b then a else if a < b then gcd a (b - a) else gcd (a - b) b in
print (gcd (input * 6) 20))"},
      {R"(# Closures are stored in pairs, passed and returned.
let twice f x = f (f x) in
let both = (fun x -> x * input, twice) in
print ((second both) (twice (first both)) 1))"},

      // ---- Whole programs ----
      {R"(# A list that is as long as the input says, and lives on the collected heap.
let build n rest = if n == 0 then rest else build (n - 1) (print (n * n), rest) in
let show list = if list == nil then 0 else (print (first list); show (second list)) in
show (build input nil))",
       true},
      {R"(# A chain of closures that is as long as the input says, and lives on the collected heap.
let chain n f = if n == 0 then f else chain (n - 1) (fun x -> f (x * 3 + n)) in
print (chain input (fun x -> x) 1))",
       true},
      {R"(# A tree with numbers for leaves. Each frame of `map` holds a part of it.
let tree n = if n < 2 then n else (tree (n - 2), tree (n - 3)) in
let map f t = if is_number t then f t else (map f (first t), map f (second t)) in
let sum t = if is_number t then t else sum (first t) + sum (second t) in
print (sum (map (fun x -> x + input) (tree input))))"},
  };
  return all;
}

}  // namespace rootwalk::sprig
