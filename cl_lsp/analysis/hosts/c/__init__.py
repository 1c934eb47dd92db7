"""C and C++ hosts: `parsing` runs libclang, `lowering` makes plain `code` of it, and `following` runs that."""
