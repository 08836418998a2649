"""The plain settings of `rsmm_parser`, checked when the component is made."""

from dataclasses import dataclass

PRECISIONS = ("fp32", "bf16", "int8")


@dataclass(frozen=True, kw_only=True)
class Settings:
    precision: str
    max_batch_words: int
    overwrite_tags: bool
    extension_prefix: str
    spans_key: str | None
    span_labels: list[str] | None
    segment: bool | str
    confidence: bool
    constraints_key: str | None
    constrain_ents: bool

    def __post_init__(self) -> None:
        if self.precision not in PRECISIONS:
            raise ValueError(f"precision is {self.precision!r}; choose one of {PRECISIONS}.")
        if self.max_batch_words < 1:
            raise ValueError(f"max_batch_words is {self.max_batch_words}; it must be at least 1.")
        if self.segment not in (True, False, "auto"):
            raise ValueError(f'segment is {self.segment!r}; choose true, false or "auto".')
        if self.span_labels is not None and self.spans_key is None:
            raise ValueError("span_labels needs spans_key, the key in doc.spans to copy them to.")
        if self.spans_key is not None and self.spans_key == self.constraints_key:
            raise ValueError(
                f"spans_key and constraints_key are both {self.spans_key!r}, so the parser would "
                "overwrite your constraints. Give them different keys."
            )
