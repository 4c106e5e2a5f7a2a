"""What idiolect will do: whose model it borrows, and where it finds real errors."""

from collections.abc import Iterator
from pathlib import Path

from talkprint.attribution.idiolect.files import default_system, fitted_systems, model_file
from talkprint.config import Settings
from talkprint.errors import UserError, suggest
from talkprint.storage.tables import PLAIN, REFERENCE


class IdiolectPlan:
    def __init__(self, settings: Settings, results: Path, recognisers: list[str]) -> None:
        """`recognisers` are the systems that have real errors, and a reference to show them."""
        self._results, self._recognisers = results, recognisers
        self.lender, self._errors_from = (
            settings.idiolect.train_study,
            settings.idiolect.errors_from,
        )
        self.is_listed = any(model.kind == "idiolect" for model in settings.models)
        # An import keeps its crosstalk by default, to be scored as written. idiolect need not.
        self.keeping_crosstalk = [
            name
            for name, system in settings.systems.items()
            if "crosstalk" in system.model_fields_set and not system.drops_crosstalk
        ]

    def paired_with(self, system: str) -> list[str]:
        """Return the transcript, if any, from which a system's model learns real errors."""
        if system == REFERENCE:
            return [self._errors_from] if self._errors_from else []
        return [REFERENCE] if system in self._recognisers else []

    def borrowed(self, system: str, view: str = PLAIN) -> list[str]:
        """Return the other study's closest model, if there is such a study."""
        if not self.lender:
            return []
        systems = fitted_systems(self.lender)
        system = system if system in systems else default_system(systems)
        files = [model_file(self.lender, system, name) for name in (view, PLAIN)]
        return [str(next(file for file in files if file.exists()))]

    def problems(self) -> Iterator[str]:
        if self._errors_from and self._errors_from not in self._recognisers:
            choices = suggest(self._errors_from, self._recognisers) if self._recognisers else ""
            yield (
                f'config, idiolect.errors_from: "{self._errors_from}" is not a recogniser whose '
                f"calls have a reference. {choices or 'Remove the key.'}"
            )
        if not self.lender:
            return
        try:
            if not self.is_listed:
                raise UserError("idiolect is not among the models. Add it, or remove the key.")
            if self._errors_from:
                raise UserError("a borrowed model is not fitted again. Remove errors_from.")
            if self.lender.resolve() == self._results.resolve():
                raise UserError(f"{self.lender} is this study. Name another, or remove the key.")
            fitted_systems(self.lender)
        except UserError as error:
            yield f"config, idiolect.train_study: {error}"
