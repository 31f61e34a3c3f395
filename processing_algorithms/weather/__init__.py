"""Weather from stations, at roads, crashes and areas."""
