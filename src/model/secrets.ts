// Masks secrets. Command lines and metadata end up in benchmark names, which are published in reports and stores.

const KNOWN_TOKEN = /\b(?:hf_|gh[pousr]_|github_pat_|glpat-|sk-(?=[\w-]*\d)|AKIA|ASIA)[\w-]{16,}/g;
// Does not match `token=32` or `max_token=4096`: the value must be long, and have both letters and digits.
const LABELLED =
  /((?:api[_-]?key|access[_-]?key|secret|password|passwd|[_-]token(?=["']?[=:]))["']?(?:[=:] ?| )["']?)(?=[^\s"']{0,200}\d)(?=\d*[a-z])[^\s"',]{8,}/gi;
const IN_URL = /(?<=:\/\/)[^\s/@]{1,400}(?=@)/g;

/** The text with what looks like a token, a password or a URL's credentials replaced by `***`. */
export function withoutSecrets(text: string): string {
  return text.length < 12 ? text : text.replace(KNOWN_TOKEN, "***").replace(LABELLED, "$1***").replace(IN_URL, "***");
}
