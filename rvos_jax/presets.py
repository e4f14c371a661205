"""Named settings. Light enough for `rvos --help` to import."""

METHODS = ("tracker",)
DETECTOR = "google/owlvit-base-patch32"
TRACKER = "facebook/sam2.1-hiera-tiny"
PRESETS = {"default": None, "exact": None}
