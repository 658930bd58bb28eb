name: asktwice
channels:
  - conda-forge
dependencies:
  - python=3.12
  # Analysis
  - numpy=2.5
  - pandas=3.0.6
  - scipy=1.18.1
  - matplotlib-base=3.11.2
  - freetype=2.14.3 # draws the text in the committed figures
  - numba=0.68.0
  - joblib=1.6.0
  - distributed=2026.8.0
  - threadpoolctl=3.7.0
  - r-base=4.5
  - r-emmeans=2.0.4
  - r-lme4=2.0_6
  - r-lmertest=3.2_1
  - rpy2=3.6.8
  # Files and downloads
  - beautifulsoup4=4.15.0
  - chardet=7.4.3 # for clevercsv
  - platformdirs=4.13.0
  - pooch=1.9.0
  - pydantic=2.14.1
  - rdata=1.1.0
  - regex=2026.9.29 # for clevercsv
  - requests=2.34.2
  # Asking models
  - filelock=4.2.0
  - inflect=7.5.0
  - openai=2.29.0
  - tenacity=9.2.1
  - tqdm=4.70.1
  # Notebooks
  - ipykernel=7.4.0
  - jinja2=3.1.6
  - jupyterlab=4.5.7 # 4.6 cannot be solved beside Binder's nodejs=20
  - mistune=3.3.4
  - papermill=2.7.0
  # Building
  - editables=0.6
  - hatchling=1.32.4
  - nodejs=20 # fetches jsPsych
  - pip=26.2.1
  # conda-forge lacks clevercsv, and its python-calamine aborts on a stray cell far from the data
  - pip:
      - clevercsv==0.8.5
      - python-calamine==0.11.0
