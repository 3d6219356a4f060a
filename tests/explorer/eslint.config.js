// `npm run lint` runs ESLint in the project's root, so the paths below start there.
import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error' } },
  {
    files: ['viz/explorer/**', 'playground/script/**'],
    languageOptions: { globals: globals.browser },
    rules: {
      // Names from the input must stay text.
      'no-restricted-properties': [
        'error',
        ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({ property })),
      ],
    },
  },
  { files: ['tests/explorer/**', 'playground/*.js'], languageOptions: { globals: globals.node } },
];
