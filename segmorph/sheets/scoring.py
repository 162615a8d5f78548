"""Combining a model's predictions with those from each word's recorded forms."""

from collections.abc import Sequence

from segmorph.core.progress import track
from segmorph.inflector.inflector import Inflector
from segmorph.inflector.requests import Answer, Request
from segmorph.sheets.cell_transfer import CellTransfer, find_noisy_labels
from segmorph.sheets.sheet import Field

# Tuned on sheets sampled from UniMorph, with other words than the reported ones.
EXPONENTS = 0.5, 1.5  # of the model's probabilities, and of cell transfer's
PREFIXING_EXPONENTS = 0.1, 1.0  # the model relates a word's forms by their suffixes
SMOOTHING_MASS = 0.02  # the probability that either predictor gives to the other's candidates
UNSEEN_SCORE = 0.005  # the total score of the forms that neither proposes

MAX_CANDIDATES = 5
MAX_VALIDATION_FORMS = 100

Distribution = dict[str | None, float]  # by form; None: the word has no such form


class FormScorer:
    """A product of two experts: the model, and the sheet's cell transfer."""

    def __init__(self, model: Inflector, transfer: CellTransfer, recorded: Sequence[Field]) -> None:
        self._model, self._transfer, self._recorded = model, transfer, recorded
        self._transfer_weight = self._estimate_transfer_weight(recorded)

    def score_fields(self, fields: Sequence[Field]) -> dict[Field, Distribution]:
        """Return each field's candidate forms, the most probable first."""
        fields = sorted(fields, key=lambda field: sorted(field.cell))
        answers = dict(zip(fields, self._answer_fields(fields), strict=True))
        # A stored form is final, unless it seems to have been copied from another cell.
        stored = [
            field._replace(form=answer.form or "")
            for field, answer in answers.items()
            if answer.attested
        ]
        noisy_labels = find_noisy_labels([*self._recorded, *stored]) if stored else set()
        return {
            field: _get_distribution(answers[field])
            if answers[field].attested and (field.word, field.cell) not in noisy_labels
            else self._combine_predictions(field, answers[field])
            for field in track(fields, "Scoring forms")
        }

    def _answer_fields(self, fields: Sequence[Field]) -> list[Answer]:
        def answer_batch(batch: Sequence[Field], needs_known: Sequence[bool]) -> list[Answer]:
            requests = [
                Request(
                    field.word.lemma,
                    field.tags,
                    known=self._transfer.list_known_forms(field.word, field.cell) if known else (),
                )
                for field, known in zip(batch, needs_known, strict=True)
            ]
            return self._model.answer(requests, top=MAX_CANDIDATES, lenient=True)

        is_new = [not self._model.knows(field.word.lemma) for field in fields]
        answers = dict(zip(fields, answer_batch(fields, is_new), strict=True))
        # The recorded forms choose between stored homographs, unless they match none of them.
        ambiguous = [
            field
            for field, answer in answers.items()
            if answer.attested and answer.alternatives[1:]
        ]
        retried = zip(ambiguous, answer_batch(ambiguous, [True] * len(ambiguous)), strict=True)
        answers |= {field: answer for field, answer in retried if answer.attested}
        return [answers[field] for field in fields]

    def _estimate_transfer_weight(self, recorded: Sequence[Field]) -> float:
        """Return 1 for a model of this sheet; less if a larger one predicts the sheet better."""
        data_ratio = len({field.word.lemma for field in recorded}) / self._model.summary.lemmas
        if data_ratio >= 1:
            return 1
        sample = recorded[:: len(recorded) // MAX_VALIDATION_FORMS + 1]
        model_errors, transfer_errors = 0.0, 1.0
        for field, answer in zip(sample, self._answer_fields(sample), strict=True):
            model_errors += 1 - _get_distribution(answer).get(field.form, 0)
            probabilities = self._transfer.predict_forms(field.word, field.cell)
            transfer_errors += 1 - probabilities.get(field.form, 0)
        return min(1, max(data_ratio, model_errors / transfer_errors))

    def _combine_predictions(self, field: Field, answer: Answer) -> Distribution:
        by_model = _get_distribution(answer)
        if next(iter(by_model), "") is None:
            return by_model
        by_transfer = self._transfer.predict_forms(field.word, field.cell)
        if not by_transfer:
            return by_model
        weight = self._transfer_weight if by_model else 1
        is_prefixing = self._transfer.is_prefixing
        model_exponent, transfer_exponent = PREFIXING_EXPONENTS if is_prefixing else EXPONENTS
        model_exponent = 1 - weight * (1 - model_exponent)
        transfer_exponent *= weight
        scores = {
            form: (by_model.get(form, 0) + SMOOTHING_MASS) ** model_exponent
            * (by_transfer.get(form or "", 0) + SMOOTHING_MASS) ** transfer_exponent
            - SMOOTHING_MASS ** (model_exponent + transfer_exponent)
            for form in (*by_model, *by_transfer)
        }
        for form in filter(None, scores) if is_prefixing else ():
            scores[form] *= self._transfer.score_agreement(field.word, field.cell, form) ** weight
        total = sum(scores.values()) + UNSEEN_SCORE
        return {form: scores[form] / total for form in sorted(scores, key=lambda key: -scores[key])}


def _get_distribution(answer: Answer) -> Distribution:
    return {candidate.form: candidate.probability for candidate in answer.alternatives}
