"""Questions about positions. Here names become integers, and every input is checked."""
