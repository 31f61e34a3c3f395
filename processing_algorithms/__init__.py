"""The Processing provider and one file per tool. Importing these loads no heavy package."""
