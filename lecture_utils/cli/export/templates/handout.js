// Typeset what is on the screen first, and the rest while the page is read.

const blocks = new Set(document.querySelectorAll("main > section > :not(.code, .player)"));
const DEFINES = /\\((re)?new(command|environment)|def|let|Declare\w+|require|label)\b/;
const BATCH = 8; // blocks between two looks at where the reader is

let showFirstScreen;
window.firstScreen = new Promise((resolve) => {
  showFirstScreen = resolve;
});

function distance(block) {
  if (DEFINES.test(block.textContent)) return 0; // any later formula may need it
  const { top, bottom } = block.getBoundingClientRect();
  // A little more than the screen, since text shrinks as it is typeset.
  return Math.max(0, top - 1.2 * innerHeight, -bottom) + block.matches("details:not([open])");
}

async function typesetAll() {
  while (blocks.size) {
    const ranked = [...blocks].map((block) => [distance(block), block]).sort(([a], [b]) => a - b);
    const urgent = ranked.filter(([away]) => !away).length;
    if (!urgent) showFirstScreen();
    const next = ranked.slice(0, urgent || BATCH).map(([, block]) => block);
    for (const block of next) blocks.delete(block);
    await MathJax.typesetPromise(next).catch(reportError);
    await new Promise((resume) => setTimeout(resume, urgent ? 150 : 20)); // time to show them
  }
  showFirstScreen();
  document.body.classList.add("typeset");
}

function prepareToPrint() {
  const folds = document.querySelectorAll("main details:not(.code, [open])");
  for (const fold of folds) fold.open = true;
  const close = () => {
    for (const fold of folds) fold.open = false;
  };
  addEventListener("afterprint", close, { once: true });
  if (blocks.size) MathJax.typeset([...blocks]);
  blocks.clear();
}

window.MathJax = {
  tex: { inlineMath: [["$", "$"]] },
  options: { enableMenu: false },
  startup: {
    pageReady() {
      addEventListener("beforeprint", prepareToPrint);
      typesetAll();
    },
  },
};
