"""A fitted model's contents, by section of the model file."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from segmorph.core.errors import ModelError
from segmorph.core.files import StrPath, get_bundled_path
from segmorph.core.language import Language, find_language
from segmorph.core.system import StateDict, System
from segmorph.core.wordlist import LogFrequencies, WordList
from segmorph.inflector.lexicon import Lexicon
from segmorph.inflector.schema import Schema
from segmorph.inflector.storage.modelfile import (
    FORMAT_VERSION,
    Archive,
    Content,
    Section,
    decoding,
    pack,
    read_model,
    write_model,
)
from segmorph.inflector.storage.snapshots import MIN_SNAPSHOT_BYTES, map_snapshot
from segmorph.inflector.summary import Summary
from segmorph.inflector.systems import SYSTEMS, system_class

PACKAGE_LIST = "wordfreq"  # `metadata["words"]`, if the list is not stored but that package's


@dataclass(frozen=True)
class Model:
    """Holds parts as the file does, so a model answers alike before and after saving."""

    metadata: StateDict
    lexicon: Lexicon
    system_state: StateDict
    word_parts: StateDict
    device: str
    stored_analysis_parts: StateDict | None = None

    @classmethod
    def open(cls, path: StrPath, device: str) -> Self:
        """Read the model at `path`. Raises ModelError if it is missing, damaged or too new."""
        if Path(path).resolve().parent == get_bundled_path("").resolve():
            # It is installed like the code, so it needs neither a snapshot nor verification.
            archive = Archive(read_model(path, mapped=True), str(path), is_trusted=True)
            return cls._from_archive(archive, device)
        return cls.from_content(read_model(path), str(path), device)

    @classmethod
    def from_content(cls, content: Content, name: str, device: str) -> Self:
        archive = Archive(content, name)
        if len(content) >= MIN_SNAPSHOT_BYTES and archive.version < FORMAT_VERSION:
            archive = map_snapshot(archive, lambda: cls._from_archive(archive, device).to_bytes())
        elif len(content) >= MIN_SNAPSHOT_BYTES and isinstance(content, bytes):
            archive = map_snapshot(archive, lambda: content)
        return cls._from_archive(archive, device)

    @classmethod
    def _from_archive(cls, archive: Archive, device: str) -> Self:
        """Decode the small parts now, and the others when a request needs them."""
        section = partial(Section, archive)
        parts: tuple[StateDict, StateDict, StateDict] = (
            section("about"),
            section("memory"),
            section("system"),
        )
        with decoding(archive.name):
            if is_old := archive.version < FORMAT_VERSION:
                from segmorph.inflector.storage.migration import migrate

                parts = migrate(archive.version, *parts)
            metadata, lexicon, system = parts
            analysis = None if is_old else section("analysis")
            model = cls(metadata, Lexicon(lexicon), system, section("words"), device, analysis)
            if model.summary.system not in SYSTEMS:
                raise ModelError(
                    f"{archive.name} needs the system {model.summary.system!r}; upgrade segmorph"
                )
            _ = model.schema
        return model

    def save(self, path: StrPath) -> None:
        write_model(path, self.to_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_content, (self.to_bytes(), "the copied model", self.device)

    def to_bytes(self) -> bytes:
        word_parts = {**self.word_parts}
        if word_parts and self.words:
            word_parts["frequencies"] = self.words.index.frequencies
        sections = {
            "about": self.metadata,
            "memory": self.lexicon.state,
            "system": self.system_state,
        }
        return pack(sections | {"analysis": self.analysis_parts, "words": word_parts})

    @cached_property
    def analysis_parts(self) -> StateDict:
        """The form index and the affix table. A new model compiles them to analyse or to save."""
        if self.stored_analysis_parts is not None:
            return self.stored_analysis_parts
        from segmorph.inflector.analysis.compiler import compile_analysis

        cell_counts = self.metadata.get("cell_counts")
        return compile_analysis(
            self.lexicon, self.language.analysis_rules, cell_counts, self.dotless
        )

    @cached_property
    def summary(self) -> Summary:
        return Summary.from_json(self.metadata["summary"])

    @cached_property
    def schema(self) -> Schema:
        return Schema.from_json(self.metadata["schema"], self.language)

    @property
    def language(self) -> Language:
        return find_language(self.summary.language)

    @cached_property
    def system(self) -> System:
        system = system_class(self.summary.system).from_state_dict(self.system_state)
        system.device = self.device
        return system

    @cached_property
    def words(self) -> WordList | None:
        """The list that the model was fitted with."""
        if self.metadata["words"] == PACKAGE_LIST:
            from segmorph.corpus.wordfreq_lists import load_wordfreq_list

            return load_wordfreq_list(self.summary.language or "")
        if not (parts := self.word_parts):
            return None
        return WordList(partial(_read_stored_list, parts), load_array=partial(_load_array, parts))

    @cached_property
    def dotless(self) -> bool:
        """Whether the language has ı, so that I is not the capital of i."""
        return bool(self.metadata["dotless"])

    @cached_property
    def pos_endings(self) -> dict[str, list[str]]:
        stored: dict[str, list[str]] = self.metadata["pos_endings"]
        return stored


def serialize_word_list(words: WordList) -> dict[str, Any]:
    groups = defaultdict(list)
    for word, log_frequency in words.log_frequencies.items():
        groups[log_frequency].append(word)
    return {"by_level": [[key, "\n".join(sorted(groups[key]))] for key in sorted(groups)]}


def _read_stored_list(parts: StateDict) -> LogFrequencies:
    return {word: value for value, text in parts["by_level"] for word in text.split("\n")}


def _load_array(parts: StateDict, name: str, build: Callable[[], Any]) -> Any:
    return parts[name] if name in parts else build()
