"""Speed, memory and accuracy figures. Each module prints its own beside a peer or a target."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the commands do
