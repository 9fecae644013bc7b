"""Word meaning learned in a chosen context, tested against human judgments."""

import lazy_loader

# The public names are listed in `__init__.pyi`. Each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Pickles name modules that have since moved. `_former` answers to those names.
__path__.append(f"{__path__[0]}/_former")
