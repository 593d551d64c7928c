"""The word error rate of a network after each pass, and the weights that lower it most."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from speechner.annotation.transcript import Transcript
from speechner.recognisers.kaldi import search
from speechner.recognisers.kaldi.chain import Network
from speechner.recognisers.kaldi.clips import Clips, key_of
from speechner.recognisers.kaldi.graph import GRAPH, WORDS
from speechner.recognisers.kaldi.settings import SearchSettings
from speechner.recognisers.kaldi.workspace import Workspace
from speechner.scoring.report import score_corpus

_LM_WEIGHTS = (0.7, 1.0, 1.3, 1.7)
_WORD_PENALTIES = (0.0, 0.5, 1.0)


@dataclass(frozen=True)
class Evaluation:
    """A set of clips with their references. `graph` holds the decoding graph and the language models."""

    clips: Clips
    references: Sequence[Transcript]
    graph: Workspace
    language: str

    def wer(self, network: Network, lm: int, settings: SearchSettings) -> float:
        """After the pass of language model number `lm`."""
        folder, shards = self._lattices(network, lm, settings), self.clips.shards
        name = f"{lm}-{settings.lm_weight}-{settings.word_penalty}"
        best_words = search.best_words(f"ark:{folder}/SHARD.{lm}.aligned", settings)
        folder.run_on_shards(name, shards, f"{best_words} {folder}/SHARD.{name}.ctm")
        ctm = (line for shard in shards for line in folder.lines(f"{shard}.{name}.ctm"))
        found = search.words_by_key(ctm, search.words_by_number(self.graph.lines(WORDS)))
        references = {key_of(rank): item.with_entities(()) for rank, item in enumerate(self.references)}
        hypotheses = {key: Transcript(tuple(found.get(key, ()))) for key in references}
        return score_corpus(references, hypotheses, language=self.language).wer or 0.0

    def tuned(self, network: Network, lm: int, start: SearchSettings) -> SearchSettings:
        """On a tie, the weights that are nearest to those of `start`."""
        grid = sorted(
            {(start.lm_weight, start.word_penalty), *product(_LM_WEIGHTS, _WORD_PENALTIES)},
            key=lambda pair: (abs(pair[0] - start.lm_weight) + abs(pair[1] - start.word_penalty), pair),
        )
        candidates = (start.model_copy(update={"lm_weight": w, "word_penalty": p}) for w, p in grid)
        return min(candidates, key=lambda settings: self.wer(network, lm, settings))

    def _lattices(self, network: Network, lm: int, settings: SearchSettings) -> Workspace:
        beams = settings.model_dump(exclude={"lm_weight", "word_penalty"})
        folder = self.clips.folder.then("lattices", str(network), self.graph.name, beams)
        shards, graph, model = self.clips.shards, str(self.graph), str(network)
        tables = [f"ark:{folder}/SHARD.{rank}" for rank in range(lm + 1)]
        first = search.first_pass(model, f"{graph}/{GRAPH}", self.clips.features, settings)
        passes = [first, *(search.rescoring(graph, rank, tables[rank - 1]) for rank in range(1, lm + 1))]
        for rank, command in enumerate(passes):
            folder.run_on_shards(f"pass-{rank}", shards, f"{command} {tables[rank]}")
        aligning = search.word_alignment(graph, model, tables[lm])
        folder.run_on_shards(f"align-{lm}", shards, f"{aligning} {tables[lm]}.aligned")
        return folder
