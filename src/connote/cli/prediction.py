"""Commands that predict people's judgments."""

from connote.cli.command import JSON, Call, command
from connote.cli.printing import print_json, print_table
from connote.errors import counted

_LONGEST_DEFINITION = 60
_MOST_SENSES = 100


@command("stimuli", extras=[JSON])
def predict(call: Call) -> None:
    """Predict how alike people find each pair of some stimuli."""
    prediction = call()
    if call.as_json:
        print_json(prediction.to_frame())
        return
    stimuli = prediction.stimuli
    if len(stimuli) <= _MOST_SENSES and stimuli["taken_to_mean"].any():
        shown = stimuli[["item", "taken_as", "chosen_by"]]
        print_table(shown.assign(taken_to_mean=stimuli["taken_to_mean"].map(_shortened)))
        print()
    if output := call.options.get("output"):
        count = len(stimuli)
        sizes = counted(count, "stimulus", "stimuli"), counted(count * (count - 1) // 2, "pair")
        print(f"{output / 'report.html'}: {', '.join(sizes)}")
    else:
        print_table(prediction.to_frame().drop(columns="rated"))


def _shortened(text: str) -> str:
    """A definition that fits on a line."""
    return text if len(text) <= _LONGEST_DEFINITION else text[: _LONGEST_DEFINITION - 3] + "..."


COMMANDS = (predict,)
