export function splitWords(text) {
  return text.toLowerCase().split(/\s+/);
}

export function uniqueWords(words) {
  return [...new Set(words)];
}

export function buildIndex(text) {
  return uniqueWords(splitWords(text)).sort();
}
