"""The stages of the `etape` recipe."""

from speechner.experiments.etape.preparation import extra_folders, prepare_shows
from speechner.experiments.etape.settings import EtapeSettings
from speechner.experiments.experiment import SHOW_FILES, Experiment, folder_state
from speechner.experiments.runner import Stage
from speechner.experiments.speech.settings import speech_settings
from speechner.experiments.speech.stages import speech_stages

_NOTE = (
    "Scored on the test shows. A pipeline uses the recipe's CTC model, or the recogniser named after `@`, "
    "such as the paper's Kaldi model, which `kaldi.train` adds. References are projected on recognised "
    "words by an approximation of the campaign's program, so figures are not strictly comparable with the "
    "paper's."
)


def stages(experiment: Experiment) -> list[Stage]:
    settings, corpus = speech_settings(EtapeSettings, experiment.layers), experiment.corpus
    later = speech_stages(experiment, settings, "fr", _NOTE)
    if corpus is None:
        advice = (
            "ETAPE is sold by ELRA (E0046) and cannot be downloaded: give its folder with --corpus. "
            "Without a licence, `speechner recipe synthetic` runs the same stages on synthetic speech"
        )
        return [experiment.without_corpus(advice), *later]
    extras = {name: folder_state(folder) for name, folder in extra_folders(corpus, settings).items()}
    defining = [
        experiment.corpus_state(),
        extras,
        settings.skip,
        settings.encoding,
        settings.min_matched_share,
    ]
    return [
        Stage(0, "prepare", lambda _: prepare_shows(experiment, settings, corpus), SHOW_FILES, [], defining),
        *later,
    ]
