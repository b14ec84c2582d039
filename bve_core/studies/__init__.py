"""The kinds of experiment, one to a folder. Only `bve_core.registry` names them."""
