"""Following values and control through a kernel and its helpers. Works on summaries alone."""
