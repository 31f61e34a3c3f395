"""Whether one trend and variogram will do for all regions."""
