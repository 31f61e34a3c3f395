"""The Python packages that the tools need, and installing them. Standard library only."""
