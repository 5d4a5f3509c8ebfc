# Everything that wekatune needs, on any system: conda env create -f environment.yml
name: wekatune
channels:
  - conda-forge
dependencies:
  - python=3.12
  - openjdk=17
  - lightgbm>=4.5 # brings OpenMP
  - pip
  - pip:
      - .
