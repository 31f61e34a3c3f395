"""What all tools share: the tool, its run, its outputs and common parameters."""
