"""Files and frames as tables or arrays. Nothing here judges what a value means."""
