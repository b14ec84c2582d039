"""Model providers. An SDK takes seconds to import, so each is imported only when a run needs it."""

from bve_core.providers.vendors import RULE, is_rule, split_model

__all__ = ["RULE", "is_rule", "split_model"]
