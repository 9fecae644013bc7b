"""Commands that predict people's judgments."""

from connote.cli.command import JSON, Call, command
from connote.cli.printing import print_json, print_rows, print_table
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
    if len(prediction.followed):
        print_table(prediction.followed.rename(columns={"kind": "followed"}))
        print()
    elif len(prediction.accuracy) and "english-vectors" in prediction.record["sources"]:
        print("The ratings follow no readable dimension or feature beyond chance.\n")
    if output := call.options.get("output"):
        count = len(stimuli)
        sizes = counted(count, "stimulus", "stimuli"), counted(count * (count - 1) // 2, "pair")
        print(f"{output / 'report.html'}: {', '.join(sizes)}")
    else:
        print_table(
            prediction.to_frame().drop(columns=[] if "ratings" in call.options else "rated")
        )


@command("stimuli", extras=[JSON])
def design(call: Call) -> None:
    """Choose the pairs most worth asking, or pick pairs as stimuli."""
    table = call()
    if "output" in call.options and not call.as_json:
        print(f"{call.options['output']}: {counted(len(table), 'pair')}")
    else:
        print_rows(table, call.as_json)


def _shortened(text: str) -> str:
    """A definition that fits on a line."""
    return text if len(text) <= _LONGEST_DEFINITION else text[: _LONGEST_DEFINITION - 3] + "..."


COMMANDS = (predict, design)
