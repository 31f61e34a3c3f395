# The oldest QGIS that RoadRisk supports, with packages of its time.
# RoadRisk's own installer adds the rest: see scripts/test-stack.
name: roadrisk-oldest
channels:
  - conda-forge
dependencies:
  - python=3.11
  - qgis=3.40.3
  - sqlite>=3.45  # the solver otherwise may take a 2020 build, whose library GDAL cannot load
  - numpy=1.26
  - scipy=1.11
  - shapely
  - pandas=2.2
  - matplotlib-base=3.8  # the oldest that ArviZ 0.23 takes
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
