"""The backbone that is small enough to train on a CPU and to ship."""
