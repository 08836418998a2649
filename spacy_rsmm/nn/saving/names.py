"""Which folder a model's name means. The command line reads this without loading a network."""

from pathlib import Path

SHIPPED = Path(__file__).parents[2] / "models"
DESCRIPTION = "parser.json"  # the file that makes a folder a model
_DEFAULTS = {"en": "en_small", "id": "id_base", "zh": "zh_base"}


def refuse_benepar_name(name: str) -> None:
    """Call this for a name that is no model of ours."""
    if name.startswith("benepar_"):
        ours = {"en": '"en_base", or "en_small" for speed', "zh": '"zh_base"'}.get(name[8:10])
        cure = f"Write {ours}." if ours else "For its language, train one (docs/training.md)."
        raise ValueError(f"{name!r} is a model of benepar, which spacy-rsmm cannot read. {cure}")


def shipped_names() -> list[str]:
    return sorted(path.parent.name for path in SHIPPED.glob(f"*/{DESCRIPTION}"))


def default_name(lang: str) -> str:
    if lang not in _DEFAULTS:
        raise ValueError(
            f"spacy-rsmm has no model for the language {lang!r}, only for {', '.join(_DEFAULTS)}. "
            f"To train one on a treebank, begin with `spacy rsmm init-config my.cfg --lang {lang}` "
            "(docs/training.md), and then add the pipe with config={'model': {'name': FOLDER}}."
        )
    return _DEFAULTS[lang]


def model_folder(name: str) -> Path:
    """A shipped model's folder, or else the name as a path, which may not exist."""
    return SHIPPED / name if name in shipped_names() else Path(name).expanduser()


def find_model(name: str) -> Path:
    """A shipped model; or a folder that is a model, or a pipeline with one."""
    folder = model_folder(name)
    if (folder / DESCRIPTION).is_file():
        return folder
    inside = sorted(path.parent for path in folder.glob(f"*/{DESCRIPTION}"))
    if len(inside) > 1:
        raise ValueError(f"{name} holds several models; name one of {', '.join(map(str, inside))}.")
    if not inside:
        raise no_such_model(name)
    return inside[0]


def no_such_model(name: str) -> ValueError:
    refuse_benepar_name(name)
    if name == "en_large":
        return ValueError(
            'The model en_large is no longer shipped. Write "en_base", which is more accurate and '
            "faster. A pipeline that you saved from en_large still opens by its folder."
        )
    return ValueError(
        f"Cannot find the model {name!r}. Name a shipped model ({', '.join(shipped_names())}), a "
        f"trained pipeline, or a folder that holds {DESCRIPTION}."
    )
