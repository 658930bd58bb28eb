# For same_by_any_route.py: llama-server, and what it takes to write a model in its format.
name: asktwice-llama
channels:
  - conda-forge
dependencies:
  - llama.cpp=9222
  - python=3.12
  - pip
  - pip:
      - gguf==0.19.0
      - ml-dtypes==0.5.3
      - safetensors==0.6.2
