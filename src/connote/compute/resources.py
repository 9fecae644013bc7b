"""The options that bear on how work is done, and not on what it gives."""

from connote.compute.threads import thread_count
from connote.parameters import Parameters, Positive


class Resources(Parameters):
    """What a command may use."""

    threads: Positive | None = None
    """Threads to use; by default, one for each core that this process may use."""
    progress: bool = True
    """Show the rate and the time left on stderr."""

    @property
    def cores(self) -> int:
        """How many threads that comes to."""
        return thread_count(self.threads)
