from bvdesk.kernels.array_cache import FOLDER  # noqa  # FORWARD
from bvdesk.kernels.array_cache import CachedArray as KeptArray  # noqa  # FORWARD
