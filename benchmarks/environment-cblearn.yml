# cblearn holds numpy at 1.26, so it lives apart from the project's environment.
name: asktwice-cblearn
channels:
  - conda-forge
dependencies:
  - python=3.12
  - pip
  - pip:
      - cblearn==0.4.0
