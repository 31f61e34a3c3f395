"""Deaths forecast by Smeed's law."""
