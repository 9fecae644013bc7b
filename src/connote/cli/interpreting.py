"""Commands that read a space's dimensions, and test how readable they are."""

from connote.cli.command import JSON, Call, command
from connote.cli.printing import plain, print_json, print_rows, print_scores, print_table


@command("space", "word", "other", extras=[JSON])
def explain(call: Call) -> None:
    """List the dimensions that make up a word, or that two words share."""
    print_rows(call(), call.as_json)


@command("space", extras=[JSON])
def dimensions(call: Call) -> None:
    """List each dimension's top words."""
    print_rows(call(), call.as_json)


@command("first", "second", "words...", extras=[JSON])
def shift(call: Call) -> None:
    """Show and test how words' meanings differ between two contexts."""
    table = call()
    if call.as_json:
        print_json(table)
        return
    print_table(table.loc[:, ~table.columns.str.endswith(("neighbours", "dimensions"))])
    for row in table.dropna(subset="p").to_dict("records"):
        for side in ("first", "second"):
            neighbours = ", ".join(row[f"{side}_neighbours"])
            print("\n" + plain(f"{row['word']} in {call.options[side].stem}: {neighbours}"))
            for dimension in row.get(f"{side}_dimensions", ()):
                print(f"  more of: {plain(dimension)}")


@command("spaces...", extras=[JSON])
def interpretability(call: Call) -> None:
    """Measure sparsity, and readability by automatic means."""
    print_scores(call(), call.as_json)


@command("spaces...", required=["output"])
def intruders(call: Call) -> None:
    """Write word-intrusion sets for people to answer."""
    print(f"{call.options['output']}: {len(call()):,} sets. Show people word1 to word6 alone.")


@command("sets", "answers", extras=[JSON])
def score_intrusion(call: Call) -> None:
    """Score people's answers to word-intrusion sets by majority vote."""
    print_scores(call(), call.as_json)


COMMANDS = (explain, dimensions, shift, interpretability, intruders, score_intrusion)
