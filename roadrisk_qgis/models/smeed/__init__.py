"""Road deaths from vehicles and population."""
