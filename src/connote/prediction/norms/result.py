"""What `norms` gives: each stimulus's rating on each feature, and how far to trust them."""

from collections.abc import Iterable

import pandas as pd

from connote.errors import counted
from connote.io.notebook import card


class Norms:
    """People's expected ratings of some stimuli on features. `connote.norms` makes one.

    Attributes
    ----------
    ratings : DataFrame
        Items by features, in the order of the stimuli.
    accuracy : DataFrame
        A row for each `feature`. `n` rated words were each predicted from the others: `r` is the
        correlation with their ratings, `chance` is what shuffled ratings pass about once in 40,
        and `error` is the root mean square, on the raters' scale. A feature is `predictable` if
        its `r` is above both chance and 0.3. A projection has no rows here.
    held_out : DataFrame
        Those predictions: each rated `item` and `feature`, with people's mean `rating`, the number
        of `raters`, and what was `predicted` without it.
    stimuli : DataFrame
        The sense that each word got, as in a `Prediction`. The rated words that are no stimuli
        come last.
    notes : list of str
        What was left out or decided.

    Examples
    --------
    >>> import connote, pandas as pd
    >>> words = "ant bee mouse rat cat dog horse cow elephant whale".split()
    >>> ratings = pd.DataFrame({"word": words, "size": [1, 1, 2, 2, 3, 4, 6, 6, 7, 7]})
    >>> norms = connote.norms(["wasp", "rhinoceros"], ratings, scale=(1, 7))
    >>> norms.ratings["size"].idxmax()
    'rhinoceros'
    >>> norms.accuracy[["feature", "n", "predictable"]]
      feature   n  predictable
    0    size  10         True
    """

    def __init__(
        self,
        *,
        rows: pd.DataFrame,
        accuracy: pd.DataFrame,
        held_out: pd.DataFrame,
        stimuli: pd.DataFrame,
        notes: Iterable[str] = (),
    ) -> None:
        self._rows, self.accuracy, self.held_out = rows, accuracy, held_out
        self.stimuli, self.notes = stimuli, list(notes)
        wide = rows.pivot(index="item", columns="feature", values="rating")
        self.ratings = wide.reindex(index=rows["item"].unique(), columns=rows["feature"].unique())

    def to_frame(self) -> pd.DataFrame:
        """Give a row for each stimulus and feature.

        Returns
        -------
        DataFrame
            `item`, `feature`, `rating`, the `low` and `high` ends of its 95% interval, and whether
            people `rated` it. If they did, the rating is their own mean.

        Examples
        --------
        >>> import connote, pandas as pd
        >>> words = "ant bee mouse rat cat dog horse cow elephant whale".split()
        >>> ratings = pd.DataFrame({"word": words, "size": [1, 1, 2, 2, 3, 4, 6, 6, 7, 7]})
        >>> connote.norms(["wasp", "cat"], ratings, scale=(1, 7)).to_frame()[["item", "rated"]]
           item  rated
        0  wasp  False
        1   cat   True
        """
        return self._rows.copy()

    def _facts(self) -> dict[str, object]:
        """What there is, in brief."""
        facts: dict[str, object] = {"rated by people": int(self._rows["rated"].sum())}
        if self.accuracy["r"].notna().any():
            facts["mean cross-validated r"] = f"{self.accuracy['r'].mean():.2f}"
        return facts

    def __repr__(self) -> str:
        items, features = self.ratings.shape
        return f"<Norms: {counted(items, 'stimulus', 'stimuli')}, {counted(features, 'feature')}>"

    def _repr_html_(self) -> str:
        return card(repr(self).strip("<>"), self._facts())
