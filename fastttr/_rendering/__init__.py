"""Pictures of boards and positions: SVG, and DOT for Graphviz."""
