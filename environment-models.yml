# Additions to environment.yml for running Hugging Face models on this machine:
#   micromamba create -p ./.conda-models -f environment.yml -f environment-models.yml
name: asktwice
channels:
  - conda-forge
dependencies:
  - pytorch=2.13.0 # conda picks a GPU build where there is a GPU
  - transformers=5.17.0
  - psutil=7.2.2
  # For `transformers serve`
  - accelerate=1.13.0
  - fastapi=0.136.3
  - requests=2.34.2
  - uvicorn=0.48.0
