"""The app's entry point: navigation only."""

from ui.navigation import run_app

run_app()
