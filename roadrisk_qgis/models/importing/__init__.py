"""From an agency's crash files to one table of placed, labelled crashes."""
