# Settings for pacegate. `pacegate run` runs the suites on this machine.
store: artifacts:pacegate-history
suites:
  benchmarks:
    # What builds the benchmarks, if anything does:
    # setup: make bench
    # Replace this with the command that runs them:
    command: echo "Fill in the command of the suite in pacegate.yml." >&2; exit 1
    # The files that it writes, or stdout, or none to time the command itself:
    results: stdout
