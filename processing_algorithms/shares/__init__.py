"""Each severity's share of the victims."""
