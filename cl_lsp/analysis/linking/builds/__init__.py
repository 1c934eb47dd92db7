"""How a kernel file is built: its hosts' options, what they put in front of it, and the builds that are checked."""
