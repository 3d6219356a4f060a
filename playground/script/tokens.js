// The words of LLVM IR, for colouring it in the editor and in the book. This only looks at
// spelling; what the text means is for the compiler to say.

/** The first that matches counts. Each name is also a class in ir.css. */
const kinds = Object.entries({
  comment: /;.*/y,
  reference: /ptr addrspace\(1\)/y,
  local: /%(?:"[^"\n]*"|[\w$.-]+)/y,
  global: /@(?:"[^"\n]*"|[\w$.-]+)/y,
  label: /[\w$.-]+:|[!#][\w$.-]*/y,
  literal: /c?"[^"\n]*"?|-?\d[\w.+-]*|(?:true|false|null|none|undef|poison|zeroinitializer)\b/y,
  type: /(?:i\d+|ptr|void|float|double|token|label|metadata|x)\b/y,
  keyword: /[a-z]\w*/y,
  '': /\s+|[^]/y,
});

export const kindNames = kinds.map(([kind]) => kind).filter(Boolean);

/** The kind is '' for spaces and punctuation. @param {string} text @param {number} start */
export function tokenAt(text, start) {
  for (const [kind, pattern] of kinds) {
    pattern.lastIndex = start;
    if (pattern.test(text)) return { kind, end: pattern.lastIndex };
  }
  return { kind: '', end: text.length };
}
