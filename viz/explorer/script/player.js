// The controls for going through steps, forward and back.
import { html, iconButton, reveal } from './dom.js';
import { clamp, numberIn } from './numbers.js';
import { go, state } from './state.js';

/** @param {number} length */
const currentStep = (length) => clamp(numberIn(state.step), 0, length - 1);

/** @param {number} step */
const goToStep = (step) => go({ step: `${step}` });

/** It outlives the steps, or else it could not be dragged through them. @param {number} length */
function player(length) {
  const slider = html('input', {
    id: 'step-slider',
    type: 'range',
    max: length - 1,
    'aria-label': 'Step',
  });
  slider.oninput = () => goToStep(slider.valueAsNumber);
  const back = iconButton('step-back', '‹ Back', 'The step before (←)', () =>
    goToStep(currentStep(length) - 1),
  );
  const next = iconButton('step-on', 'Next ›', 'The next step (→)', () =>
    goToStep(currentStep(length) + 1),
  );
  const count = html('span', { id: 'step-count', class: 'quiet' });
  const element = html('div', { class: 'player' }, back, next, slider, count);
  const update = () => {
    const step = currentStep(length);
    slider.valueAsNumber = step;
    back.disabled = step === 0;
    next.disabled = step === length - 1;
    count.textContent = `${step + 1} of ${length}`;
  };
  return { element, update };
}

/** @type {(() => void) | undefined} */
let showCurrentStep;

/**
 * The parts of a pane that plays some steps. `draw` gives a step's caption and its picture, in
 * which whatever has the class `now` is kept in sight.
 * @param {number} length @param {(step: number) => {caption: Node[], scene: Element}} draw
 */
export function playerParts(length, draw) {
  const controls = player(length);
  const caption = html('div', { id: 'caption', class: 'caption', 'aria-live': 'polite' });
  const viewport = html('div', { class: 'viewport stage' });
  let shown = -1;
  showCurrentStep = () => {
    if (shown === currentStep(length)) return;
    shown = currentStep(length);
    const drawn = draw(shown);
    controls.update();
    caption.replaceChildren(...drawn.caption);
    viewport.replaceChildren(drawn.scene);
    reveal(viewport.querySelector('.now'));
  };
  return [controls.element, caption, viewport];
}

export const showStep = () => showCurrentStep?.();
