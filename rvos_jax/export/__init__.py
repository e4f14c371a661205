"""Writers of masks, overlays and result files."""

from rvos_jax.export.folder import check_output
from rvos_jax.export.writer import write_result

__all__ = ["check_output", "write_result"]
