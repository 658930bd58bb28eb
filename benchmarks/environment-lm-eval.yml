# The peer of benchmarks/local_models.py, with the same torch and transformers as environment-models.yml:
#   micromamba create -p ./.conda-lm-eval -f benchmarks/environment-lm-eval.yml
name: lm-eval
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pytorch=2.13.0=cpu_mkl*
  - transformers=5.17.0
  - accelerate=1.13.0
  - pip=26.2.1
  - pip:
      - lm-eval==0.4.13
