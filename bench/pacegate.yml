# pacegate's own benchmarks: pacegate run --config bench/pacegate.yml --tag quick
store: artifacts:pacegate-history
suites:
  speed:
    tags: [quick]
    cwd: ..
    setup: &build if test -d node_modules; then npm run build; else npm ci; fi
    matrix:
      - { script: compare, size: 100 }
      - { script: compare, size: 100000 }
      - { script: judge, size: 50 }
      - { script: judge, size: 1000 }
      - { script: history, size: 100 }
    command: node bench/{script}.mjs {size}
    results: stdout
    timeout: 10m
  scale:
    tags: [slow]
    when: command
    nightly: true
    cwd: ..
    setup: *build
    matrix: { script: [compare, judge, history, accept, logs, ranks, experts, dashboard, action, paired, growth] }
    command: node bench/{script}.mjs
    results: stdout
    timeout: 30m
