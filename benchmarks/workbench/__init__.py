"""The workbench's candidates, its queue and its speed."""
