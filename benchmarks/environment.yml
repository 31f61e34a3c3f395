name: roadrisk-peers
channels:
  - conda-forge
dependencies:
  - r-base
  - r-gstat
  - r-sp
