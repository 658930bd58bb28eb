# Additions to environment.yml that only `make test` and `make bench` need. Those two targets install them.
name: asktwice
channels:
  - conda-forge
dependencies:
  - hypothesis=6.170.1
  - mypy=1.20.0
  - nbval=0.11.0
  - openpyxl=3.1.5 # writes workbooks for the tests and a benchmark
  - pandas-stubs=3.0.0.260204
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - r-vegan=2.7_5
  - ruff=0.16.9
  - selenium=4.51.0
  - pip:
      - rsatoolbox==0.3.2 # the oracle of tests and a benchmark
