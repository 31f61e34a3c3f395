# The oldest QGIS that RoadRisk supports, with the packages that its Windows installer brings.
# RoadRisk's own installer adds the rest: see scripts/test-oldest.
name: roadrisk-oldest
channels:
  - conda-forge
dependencies:
  - python=3.11
  - qgis=3.40.3
  - sqlite>=3.45  # the solver otherwise may take a 2020 build, whose library GDAL cannot load
  - numpy=1.26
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
  - pytest
  - hypothesis
  - pip:
      - pytest-qgis
