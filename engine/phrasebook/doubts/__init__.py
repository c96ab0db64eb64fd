"""Why a claim that holds may still be no proof."""
