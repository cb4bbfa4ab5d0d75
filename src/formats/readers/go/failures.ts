// Go reports a failure in pieces: the name may come before its package, and a panic names nothing.

const STACK_FRAME = /\.(Benchmark\w*)[(.]/;

export interface Culprit {
  name: string;
  /** A benchmark that fails on its trial run is named without its "-N". */
  bare: boolean;
}

export interface GoFailure extends Partial<Culprit> {
  pkg?: string;
  failure: string;
}

/** Gathers the failures of a log, one package at a time. */
export class GoFailures {
  readonly all: GoFailure[] = [];
  private inPackage: GoFailure[] = [];
  private crash?: GoFailure;

  add(culprit: Culprit, failure: string): void {
    // A parent fails with its sub-benchmark, and never has a figure of its own.
    if (this.inPackage.at(-1)?.name?.startsWith(`${culprit.name}/`)) return;
    this.inPackage.push({ ...culprit, failure });
  }

  unfinished(culprit: Culprit): void {
    if (this.crash?.name !== culprit.name) this.add(culprit, "it started, and printed no figure");
  }

  crashed(message: string, running: Culprit | undefined): void {
    this.crash ??= { ...running, failure: message.slice(0, 200) };
  }

  /** Looks in a crash's stack for the benchmark. */
  trace(text: string): void {
    if (!this.crash || this.crash.name) return;
    const name = STACK_FRAME.exec(text.slice(0, 1000))?.[1];
    if (name) Object.assign(this.crash, { name, bare: true });
  }

  /** The run went on, so "panic:" was only something that it printed. */
  survived(): void {
    this.crash = undefined;
  }

  /** Ends a package. `failure` is the package's own, and counts if no benchmark is to blame. */
  close(pkg: string | undefined, failure?: string): void {
    if (this.crash) this.inPackage.push(this.crash);
    if (failure && this.inPackage.length === 0) this.inPackage.push({ failure });
    for (const found of this.inPackage) this.all.push({ ...found, pkg });
    [this.inPackage, this.crash] = [[], undefined];
  }
}
