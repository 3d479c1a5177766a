"""These tests need the image's Python and its packages, and no container."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tool"))
