"""Training SORTIE's backbone, scheduler and programmer."""
