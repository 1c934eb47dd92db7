"""`python -m cl_lsp`."""

import os
import sys

if __name__ == "__main__":
    # -m puts the working directory first, where a project's json.py would be run in place of Python's.
    if not sys.flags.safe_path and sys.path[0] in ("", os.getcwd()):
        del sys.path[0]
    from cl_lsp.cli import main

    sys.exit(main())
