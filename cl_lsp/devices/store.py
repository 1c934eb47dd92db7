"""The user's own file of profiles, where imported and detected devices are kept for every project."""

import os


def store_path() -> str:
    if chosen := os.environ.get("CL_LSP_DEVICES"):
        return os.path.abspath(chosen)
    from platformdirs import user_config_dir

    return os.path.join(user_config_dir("cl-lsp", appauthor=False), "devices.toml")
