"""TensorFlow, set up so that training is quick and repeats exactly."""

import gc
import os
import platform
from contextlib import suppress

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
if platform.machine() == "x86_64":  # Full-width vectors, and oneDNN for the matrix products.
    os.environ.setdefault(
        "XLA_FLAGS", "--xla_cpu_prefer_vector_width=512 --xla_cpu_experimental_ynn_fusion_type="
    )
gc.disable()  # Collections take a third of the import's time, and free nothing.
import tensorflow as tf  # noqa: E402

gc.freeze()
gc.enable()

# One thread and no GPU: sums keep their order, so no number depends on the cores at hand.
# TensorFlow refuses the change if the calling program has already started it.
with suppress(RuntimeError):
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    tf.config.set_visible_devices([], "GPU")
