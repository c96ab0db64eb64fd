"""What leaves the store and comes into it: exports, imports, backups and training's snapshots."""
