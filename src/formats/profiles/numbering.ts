/** Gives each distinct text a number. Keys made of numbers stay small where one long name is used many times. */
export function numbering(): (text: string | undefined) => number {
  const numbers = new Map<string | undefined, number>();
  return (text) => {
    if (!numbers.has(text)) numbers.set(text, numbers.size);
    return numbers.get(text) ?? 0;
  };
}
