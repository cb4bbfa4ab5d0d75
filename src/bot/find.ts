// Which lines of a comment are commands.

export const RUN_ALIAS = "/benchmark";

const FENCE = /^\s*(?:(?:[-*+]|\d+[.)])\s+)?(`{3,}(?!.*`)|~{3,})/;
const HTML_BLOCK = /<!--|<(pre|code|blockquote)[\s>]/gi;

/** If this line starts a code block, a quote or an HTML comment, returns a pattern for the line that ends it. */
function endOf(line: string): RegExp | undefined {
  const fence = FENCE.exec(line)?.[1];
  if (fence) return new RegExp(`^ {0,3}${fence[0]}{${fence.length},}\\s*$`);
  // In Markdown a quote continues until a blank line, even on lines without `>`.
  if (/^ {0,3}>/.test(line)) return /^\s*$/;
  const prose = line.replace(/`[^`]*`/g, "");
  const tag = [...prose.matchAll(HTML_BLOCK)].at(-1);
  if (!tag) return undefined;
  const end = new RegExp(tag[1] ? `</${tag[1]}>` : "-->", "i");
  return end.test(prose.slice(tag.index)) ? undefined : end;
}

/** The lines of a comment that are outside code blocks, quotes and HTML comments. */
function unquotedLines(body: string): string[] {
  const unquoted: string[] = [];
  let end: RegExp | undefined;
  let inQuote = false;
  for (const line of body.split(/\r\n?|\n/)) {
    // A fence ends a quote as a blank line does.
    if (inQuote && FENCE.test(line)) end = undefined;
    if (end) {
      if (end.test(line)) end = undefined;
      continue;
    }
    unquoted.push(line);
    end = endOf(line);
    inQuote = /^ {0,3}>/.test(line);
  }
  return unquoted;
}

function after(word: string, line: string): string | undefined {
  const rest = line.slice(word.length);
  return line.startsWith(word) && /^(\s|$)/.test(rest) ? rest.trim() : undefined;
}

/** Each command of a comment, without its prefix: `run --suite a`. */
export function findCommands(body: string, prefix: string): string[] {
  return unquotedLines(body).flatMap((line) => {
    const [plain, aliased] = [after(prefix, line), after(RUN_ALIAS, line)];
    if (aliased === undefined) return plain ?? [];
    // The alias implies `run`. But if the prefix is configured to be the alias, any command may follow it.
    const hasVerb = plain === undefined ? /^run(\s|$)/.test(aliased) : /^(?![\da-f]+(\s|$))[a-z]/.test(aliased);
    return hasVerb ? aliased : `run ${aliased}`.trim();
  });
}
