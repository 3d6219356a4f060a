// The editor: CodeMirror, with IR coloured and the compiler's messages marked.
/** @import {Text} from '@codemirror/state' */
/** @import {Message, Place} from './jobs.js' */
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { lintGutter, setDiagnostics } from '@codemirror/lint';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { Tag } from '@lezer/highlight';
import { kindNames, tokenAt } from './tokens.js';

const tags = Object.fromEntries(kindNames.map((kind) => [`ir-${kind}`, Tag.define()]));
const colours = HighlightStyle.define(
  Object.keys(tags).map((name) => ({ tag: tags[name], class: name })),
);
const language = StreamLanguage.define({
  tokenTable: tags,
  languageData: { commentTokens: { line: ';' } },
  token(stream) {
    const { kind, end } = tokenAt(stream.string, stream.pos);
    stream.pos = end;
    return kind ? `ir-${kind}` : null;
  },
});

/** The word that starts at the place. @param {Text} text @param {Place} place */
function rangeOf(text, place) {
  const line = text.line(Math.min(place.line, text.lines));
  const column = Math.min(place.column, line.length);
  return { from: line.from + column, to: line.from + tokenAt(line.text, column).end };
}

/** @param {HTMLElement} parent @param {(text: string) => void} onEdit */
export function makeEditor(parent, onEdit) {
  const extensions = [
    lintGutter(),
    lineNumbers(),
    history(),
    keymap.of([...defaultKeymap, ...historyKeymap]),
    language,
    syntaxHighlighting(colours),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ 'aria-label': 'The program, in LLVM IR' }),
    EditorView.updateListener.of(({ docChanged, state }) => docChanged && onEdit(`${state.doc}`)),
  ];
  const view = new EditorView({ parent });
  return {
    /** This is no edit, and can't be undone. @param {string} doc */
    open(doc) {
      view.setState(EditorState.create({ doc, extensions }));
      view.scrollDOM.scrollTo(0, 0);
    },
    /** @param {Message[]} messages */
    mark(messages) {
      const marks = messages.flatMap(({ severity, text, places }) =>
        places.map((place) => ({
          ...rangeOf(view.state.doc, place),
          severity: severity === 'note' ? /** @type {const} */ ('info') : severity,
          message: text,
        })),
      );
      view.dispatch(setDiagnostics(view.state, marks));
    },
    /** @param {Place} place */
    goTo(place) {
      const anchor = rangeOf(view.state.doc, place).from;
      view.dispatch({
        selection: { anchor },
        effects: EditorView.scrollIntoView(anchor, { y: 'center' }),
      });
      view.focus();
    },
  };
}
