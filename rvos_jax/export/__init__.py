"""Writers of masks, overlays and result files."""
