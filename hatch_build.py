"""With FASTTTR_WITH_KERNELS set, as `make wheel` sets it, put every feature's kernels in the wheel.

Any other build is pure Python, and needs none of the package's dependencies.
"""

import os
from importlib.metadata import version

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class WithKernels(BuildHookInterface):
    def initialize(self, kind, build_data):
        if not os.environ.get("FASTTTR_WITH_KERNELS") or kind != "standard":
            return
        from fastttr._runtime.cache import SHIPPED, cache_root
        from fastttr._warm_up.warm_up import FEATURES, chosen_features, exercises_for
        from fastttr._warm_up.workers import fill

        # Whatever the usual cache holds already is not compiled again.
        for entry in fill(cache_root(), exercises_for(chosen_features(FEATURES))):
            place = f"fastttr/{SHIPPED.name}/{entry.parent.name}/{entry.name}"
            build_data["force_include"][str(entry)] = place
        numpy_series = ".".join(version("numpy").split(".")[:2])
        build_data["dependencies"] += [
            f"numba=={version('numba')}",
            f"llvmlite=={version('llvmlite')}",
            f"numpy=={numpy_series}.*",
        ]
        build_data["pure_python"], build_data["infer_tag"] = False, True
