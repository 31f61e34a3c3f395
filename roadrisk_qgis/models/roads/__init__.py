"""Road geometry: the graph, segments, gaps and crash matching."""
