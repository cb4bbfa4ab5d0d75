import { HttpError } from "../http/reply.js";

export interface RepositoryOptions {
  /** The API's address: GITHUB_API_URL, which for Gitea ends in /api/v1. */
  api: string;
  /** `OWNER/NAME` */
  repository: string;
  token?: string;
}

/** A comment on a pull or merge request. */
export interface Comment {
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
  readonly commentLimit: number;
  /** The pull request's current head commit. */
  headOf(pull: number): Promise<string>;
  /** All of its comments, oldest first. */
  comments(pull: number): Promise<Comment[]>;
  /** Never posts twice: after a 5xx or a broken connection, it checks whether the comment arrived before it retries. */
  addComment(pull: number, body: string): Promise<void>;
  editComment(pull: number, id: number, body: string): Promise<void>;
  /** Only a forge without check runs has this. */
  setStatus?(commit: string, status: CommitStatus): Promise<void>;
}

export { HttpError };

/** The token lacks the permission, as when a fork's token tries to write. */
export class Forbidden extends HttpError {}

/** The forge refused a text for its size. */
export class TooLong extends HttpError {}

/** The forge understood the request, and refused one of its values. */
export class Invalid extends HttpError {}
