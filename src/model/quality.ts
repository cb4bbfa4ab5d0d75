// The kinds of figure that say whether results are right, and not how fast they came.

/** A numerical difference, a share of things that went wrong, a count of them, or a score such as accuracy or loss. */
export const QUALITIES = ["difference", "share", "count", "score"] as const;
export type Quality = (typeof QUALITIES)[number];
