"""Sites ranked by their excess of crashes."""
