/** A command that is not obeyed. The message is Markdown, for the reply. */
export class Refusal extends Error {}

/** One that was not understood, whose reply also has the help. */
export class Misuse extends Refusal {}
