"""Named data sets: found under `CONNOTE_DATA`, or downloaded once and checked by hash."""

from functools import cache
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from connote.compute.progress import log
from connote.errors import ConnoteError, warn
from connote.io.reading import cache_folder, data_folder, file_hash


class Dataset(NamedTuple):
    """A published set of judgments. Its files are those whose paths start with `prefix`."""

    prefix: str
    authors: str
    licence: str = "no licence stated"

    @property
    def credit(self) -> str:
        """Whom to cite, and the terms."""
        return f"{self.authors}; {self.licence}"


_LEUVEN = ("birds", "clothing", "fruit", "mammals", "sports", "tools", "vehicles")
_GRAND = ("animals", "clothing", "professions", "sports")
_RICHIE_BHATIA = (
    "birds", "clothing", "fruit", "furniture", "professions", "sports", "vegetables", "vehicles",
)  # fmt: skip
_SPA_VERB = (1, 3, 4, 5, 8, 9, 11, 13, 16, 17)
_KIM = ("habitat", "food", "shape", "skin", "color")
GRAND_ANCHORS = "grand2022/features.xlsx"


def _leuven(category: str) -> Dataset:
    """One category of the Leuven norms, which has a folder with a matrix for each rater."""
    return Dataset(f"leuven/pairwiseSimilarities{category.title()}/", "De Deyne et al. 2008")


DATASETS = {
    "wordsim353": Dataset("wordsim353/combined.csv", "Finkelstein et al. 2002"),
    "wordsim203": Dataset(
        "wordsim353/EN-WS-353-SIM.txt", "Finkelstein et al. 2002 and Agirre et al. 2009"
    ),
    "simlex999": Dataset("simlex999/SimLex-999.txt", "Hill, Reichart and Korhonen 2015"),
    "men": Dataset("men/MEN_dataset_natural_form_full", "Bruni, Tran and Baroni 2014", "CC BY 2.0"),
    "rg65": Dataset("rg65/EN-RG-65.txt", "Rubenstein and Goodenough 1965"),
    "battig": Dataset("battig/", "Battig and Montague 1969, as chosen by Baroni et al. 2010"),
    "aamp": Dataset("aamp/", "Almuhareb and Poesio 2004"),
    "mitchell2008-reduced": Dataset(
        "mitchell2008-reduced/scaled",
        "Mitchell et al. 2008, reduced to 500 random voxels by Hollenstein et al. 2019",
    ),
    **{f"leuven:{name}": _leuven(name) for name in _LEUVEN},
    **{f"grand2022:{name}": Dataset(f"grand2022/{name}_", "Grand et al. 2022") for name in _GRAND},
    **dict.fromkeys(
        (f"richie-bhatia2021:{name}" for name in _RICHIE_BHATIA),
        Dataset(
            "richie-bhatia2021/",
            "Richie and Bhatia 2021, with labels recovered from a third party's copy",
        ),
    ),
    **{
        f"spa-verb:{number}": Dataset(f"spa-verb/class{number}.", "Majewska et al. 2021", "CC BY")
        for number in _SPA_VERB
    },
    "things": Dataset("things/", "Hebart et al. 2020"),
    "things-triplets": Dataset("things/", "Hebart et al. 2020, as chosen by Du et al. 2025"),
    **{f"kim2019:{name}": Dataset("kim2019/", "Kim, Elli and Bedny 2019") for name in _KIM},
    "binder2016": Dataset("binder2016/", "Binder et al. 2016"),
}
FAMILIES = list(dict.fromkeys(name.partition(":")[0] for name in DATASETS if ":" in name))

# Other spellings. A plain word, such as `binder`, cannot be one, since it may be a stimulus.
_ALSO = {
    "richiebhatia": "richiebhatia2021",
    "richie2021": "richiebhatia2021",
    "things48": "things",
    "things:48": "things",
    "things:triplets": "thingstriplets",
    "kim2019:colour": "kim2019:color",
    **{f"spaverb:class{number}": f"spaverb:{number}" for number in _SPA_VERB},
}


def named(text: str) -> list[str]:
    """The data sets that a name means. A family, such as `leuven`, means all its members."""
    family, colon, member = _plain(text).partition(":")
    wanted = _ALSO.get(_plain(text)) or _ALSO.get(family, family) + colon + member
    return [name for name in DATASETS if wanted in (_plain(name), _plain(name).partition(":")[0])]


def _plain(name: str) -> str:
    """A name less its case, hyphens and underscores."""
    return name.strip().casefold().replace("-", "").replace("_", "")


@cache
def _sources() -> dict[str, tuple[str, str]]:
    """Each file's hash and address."""
    lines = resources.files(__package__).joinpath("sources.tsv").read_text("utf-8").splitlines()
    return {path: (digest, url) for path, digest, url in (line.split("\t") for line in lines[1:])}


def _paths_of(name: str) -> list[str]:
    """Where a data set's files belong, below the folder of data or the cache."""
    return [path for path in _sources() if path.startswith(DATASETS[name].prefix)]


def files_of(name: str) -> list[Path]:
    """The files of a named data set, which are downloaded if need be."""
    return [source_file(name, path) for path in _paths_of(name)]


def local_files(name: str) -> list[Path]:
    """The files of a data set or family that are on this machine; none, for any other text."""
    paths = list(dict.fromkeys(path for member in named(name) for path in _paths_of(member)))
    paths += [GRAND_ANCHORS] if name == "grand2022" else []  # as which it also names features
    folders = (data_folder(), cache_folder()) if paths else ()
    return [top / path for top in folders if top for path in paths if (top / path).is_file()]


def source_file(name: str, path: str) -> Path:
    """One of a named data set's files."""
    digest, url = _sources()[path]
    if (folder := data_folder()) and (local := folder / path).is_file():
        if file_hash(local) != digest:
            warn(f"{local} differs from the published file, so its scores may not be comparable.")
        return local
    cached = cache_folder() / path
    if cached.is_file() and file_hash(cached) == digest:
        return cached
    if not url:
        raise ConnoteError(
            f"{name}: {path} has no address to download from. Get it from osf.io/5r2sz, put it at "
            "that path under a folder, and name the folder in CONNOTE_DATA."
        )
    log.info("Downloading %s", path)
    import pooch  # slow to import, and needed only here

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(url, f"sha256:{digest}", cached.name, cached.parent)
    except (OSError, ValueError) as error:
        cause = "its hash is wrong" if isinstance(error, ValueError) else type(error).__name__
        raise ConnoteError(
            f"{name}: {path} could not be downloaded from {url} ({cause}). Try again online, or "
            "put the file at that path under a folder, and name the folder in CONNOTE_DATA."
        ) from error
    return cached
