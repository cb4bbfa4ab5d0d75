suites:
  train:
    command: python bench.py train
    results: [out/train/timing.json, out/train/experts/*]
    env:
      PYTHONPATH: ../../probe # in your own project: pacegate init --probe
      OMP_NUM_THREADS: 1
      EXPERT_STATISTIC_ITER_RANGE: 5-9 # after the timed steps, since counting takes time
      EXPERT_STATISTIC_PATH: out/train/experts
  infer:
    command: python bench.py infer
    results: [out/infer/timing.json, out/infer/experts/*]
    env:
      PYTHONPATH: ../../probe
      OMP_NUM_THREADS: 1
      EXPERT_STATISTIC_ITER_RANGE: 5-9
      EXPERT_STATISTIC_PATH: out/infer/experts
