# The models' environment, which `envs/run --retrieval` makes when a search first needs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pytorch-cpu=2.13
