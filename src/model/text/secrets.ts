// Masks secrets. Command lines and metadata end up in benchmark names, which are published in reports and stores.

const KNOWN_TOKEN = /\b(?:hf_|gh[pousr]_|github_pat_|glpat-|sk-(?=[\w-]*\d)|AKIA|ASIA)[\w-]{16,}/g;
// Does not match `token=32` or `max_token=4096`: the value must be long, and have both letters and digits.
const LABELLED =
  /((?:api[_-]?key|access[_-]?key|secret|password|passwd|[_-]token(?=["']?[=:]))["']?(?:[=:] ?| )["']?)(?=[^\s"']{0,200}\d)(?=\d*[a-z])[^\s"',]{8,}/gi;
const IN_URL = /(?<=:\/\/)[^\s/@]{1,400}(?=@)/g;
/** A PostgreSQL address. Its scheme may be misspelt, and its password may hold characters that should be escaped. */
const DATABASE = /postgres[\w+]{0,20}:\/\S+/gi;

/** The text with the credentials of any PostgreSQL address masked, before its host or in its query. */
export function withoutDatabasePasswords(text: string): string {
  return text.replace(DATABASE, (address) =>
    address.replace(/([?&](?:ssl)?password=).*/i, "$1***").replace(/(:\/+).*@/, "$1***@"),
  );
}

/** The text with what looks like a token, a password or a URL's credentials replaced by `***`. */
export function withoutSecrets(text: string): string {
  if (text.length < 12) return text;
  const masked = text.replace(KNOWN_TOKEN, "***").replace(LABELLED, "$1***");
  return masked.includes(":/") ? withoutDatabasePasswords(masked).replace(IN_URL, "***") : masked;
}
