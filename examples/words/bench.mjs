import { buildIndex } from "./words.mjs";

const text = Array.from({ length: 20_000 }, (_, at) => `Word${(at * 7919) % 500}`).join(" ");

// The fastest of several tries is the one that other programs disturbed least.
let fastest = Infinity;
for (let tries = 0; tries < 10; tries++) {
  const start = performance.now();
  buildIndex(text);
  fastest = Math.min(fastest, performance.now() - start);
}
console.log(`index: ${fastest.toFixed(3)} ms`);
