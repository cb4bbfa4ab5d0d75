suites:
  words:
    command: node bench.mjs
    profile: node --cpu-prof --cpu-prof-dir {profile_dir} bench.mjs
