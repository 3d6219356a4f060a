// For the book's pages, whose own highlighter doesn't know LLVM IR.
import { html } from '../../viz/explorer/script/dom.js';
import { tokenAt } from './tokens.js';

for (const code of document.querySelectorAll('code.language-llvm')) {
  const text = code.textContent ?? '';
  code.replaceChildren();
  for (let start = 0; start < text.length;) {
    const { kind, end } = tokenAt(text, start);
    const word = text.slice(start, end);
    code.append(kind ? html('span', { class: `ir-${kind}` }, word) : word);
    start = end;
  }
}
