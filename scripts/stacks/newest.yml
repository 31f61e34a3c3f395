# A new QGIS with Python 3.12 and numpy 2, where the installer picks ArviZ 1: see scripts/test-stack.
name: roadrisk-newest
channels:
  - conda-forge
dependencies:
  - python=3.12
  - qgis=3.44.7
  - sqlite>=3.45  # the solver otherwise may take a 2020 build, whose library GDAL cannot load
  - numpy>=2
  - scipy
  - shapely
  - pandas
  - matplotlib-base
  - jinja2
  - pip
  # For the tests only.
  - cmdstan
  - geopandas-base
  - pyogrio
  - pyproj
  - statsmodels
  - openpyxl
  - postgis
  - pytest
  - pytest-xdist
  - hypothesis
  - pip:
      - pytest-qgis
