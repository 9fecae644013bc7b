"""Commands that make a space."""

from connote.cli.command import Call, command
from connote.cli.printing import announce_space


@command("corpus", required=["output"])
def train(call: Call) -> None:
    """Train skip-gram, by default with the settings of Iordan et al."""
    announce_space(call())


@command("space", required=["output"])
def tune(call: Call) -> None:
    """Tune a general space to your stimuli, to predict people best."""
    announce_space(call())


@command("model", required=["output"])
def encode(call: Call) -> None:
    """Make a space of some words from a pretrained encoder."""
    announce_space(call())


@command("corpus", required=["output"])
def svd(call: Call) -> None:
    """Count, weight by PPMI, and keep the leading singular vectors."""
    announce_space(call())


@command("space", required=["output"])
def nnse(call: Call) -> None:
    """Recode any space in sparse, non-negative dimensions that can be read."""
    announce_space(call())


@command("corpus", required=["output"])
def lda(call: Call) -> None:
    """Fit a topic model, as a baseline."""
    announce_space(call())


COMMANDS = (train, tune, encode, svd, nnse, lda)
