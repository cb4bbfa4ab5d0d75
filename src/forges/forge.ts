import { HttpError } from "../http/reply.js";

/** A comment on a pull or merge request. */
export interface Note {
  id: number;
  body: string;
  /** The token's own account wrote it. */
  mine: boolean;
}

export interface CommitStatus {
  context: string;
  state: "success" | "failure" | "pending";
  description: string;
  url?: string;
}

/** What every forge can do. */
export interface Forge {
  /** The most bytes that a comment may have. */
  readonly noteLimit: number;
  /** The request's head commit at this moment. */
  headOf(pull: number): Promise<string>;
  /** From every page, oldest first. */
  notes(pull: number): Promise<Note[]>;
  /** Never posts twice: after a 5xx or a cut connection, it looks before it tries again. */
  addNote(pull: number, body: string): Promise<void>;
  editNote(pull: number, id: number, body: string): Promise<void>;
  /** For a forge with no check runs. */
  setStatus?(commit: string, status: CommitStatus): Promise<void>;
}

/** The token may not do this, as a fork's may not write. */
export class Forbidden extends HttpError {}

/** The forge refused a text for its size. */
export class TooLong extends HttpError {}
