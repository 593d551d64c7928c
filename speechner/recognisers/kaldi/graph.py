"""The decoding graph, and the language models that rescore its lattices."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from speechner.recognisers.kaldi.chain import Network
from speechner.recognisers.kaldi.trees import LEFT_BIPHONES
from speechner.recognisers.kaldi.vocabulary import BACKOFF, END_NUMBER, START_NUMBER, Vocabulary
from speechner.recognisers.kaldi.workspace import Workspace, as_feed
from speechner.storage.digests import digest_of, digest_of_files

GRAPH, WORDS, WORD_BOUNDARIES = "HCLG.fst", "words.txt", "word_boundary.int"


def lm_name(rank: int) -> str:
    """Language model 0 is the one in the graph."""
    return f"lm{rank}.carpa"


def ngram_graph(network: Network, vocabulary: Vocabulary, lms: Sequence[Path]) -> Workspace:
    """A folder with the graph of the first ARPA file, its words, and every model in a form that rescores."""
    folder = _folder(network, vocabulary, "graph", list(map(digest_of_files, lms)))
    symbols = vocabulary.symbols()
    folder.write(WORDS, (f"{word} {number}" for word, number in symbols.items()))
    folder.write(WORD_BOUNDARIES, vocabulary.phones.word_boundaries())
    folder.run(
        "grammar",
        f"arpa2fst --disambig-symbol={BACKOFF} --read-symbol-table={folder}/{WORDS} - {folder}/G.fst",
        as_feed(_rewritten(lms[0], {word: word for word in symbols})),
    )
    _compose(folder, network, vocabulary)
    numbers = {word: str(number) for word, number in symbols.items()}
    for rank, path in enumerate(lms):
        folder.run(
            lm_name(rank),
            f"arpa-to-const-arpa --bos-symbol={START_NUMBER} --eos-symbol={END_NUMBER} - "
            f"{folder}/{lm_name(rank)}",
            as_feed(_rewritten(path, numbers)),
        )
    return folder


def unigram_graph(network: Network, vocabulary: Vocabulary, sentences: Sequence[Sequence[str]]) -> Workspace:
    """A folder with a graph whose grammar is so weak that it offers many wrong words, for sMBR."""
    counts = Counter(number for words in sentences for number in vocabulary.numbered(words))
    total = counts.total() + len(sentences)
    grammar = [f"0 0 {word} {word} {math.log(total / count):.4f}" for word, count in sorted(counts.items())]
    grammar.append(f"0 {math.log(total / len(sentences)):.4f}")
    folder = _folder(network, vocabulary, "unigram-graph", grammar)
    folder.run("grammar", f"fstcompile - {folder}/G.fst", as_feed(grammar))
    _compose(folder, network, vocabulary)
    return folder


def _folder(network: Network, vocabulary: Vocabulary, title: str, grammar: Iterable[str]) -> Workspace:
    return network.states.then(title, *map(digest_of, (vocabulary.numbers, vocabulary.transducer(), grammar)))


def _compose(folder: Workspace, network: Network, vocabulary: Vocabulary) -> None:
    """Expand the words of `G.fst` into phones, those into phones in context, and those into states."""
    tree, transitions = f"{network.states}/tree", f"{network.states}/transitions"
    folder.write("phone-disambiguators", map(str, vocabulary.disambiguators()))
    folder.run(
        "contexts",
        f"fstcompile | fstarcsort --sort_type=olabel | fsttablecompose - {folder}/G.fst | "
        "fstdeterminizestar --use-log=true | fstminimizeencoded | fstpushspecial | "
        f"fstcomposecontext {LEFT_BIPHONES.replace('width', 'size')} "
        f"--read-disambig-syms={folder}/phone-disambiguators {folder}/contexts | "
        f"fstarcsort --sort_type=ilabel - {folder}/CLG.fst",
        as_feed(vocabulary.transducer(determinisable=True)),
    )
    folder.run(
        "states",
        f"make-h-transducer --transition-scale=1 --disambig-syms-out={folder}/state-disambiguators "
        f"{folder}/contexts {tree} {transitions} {folder}/H.fst",
    )
    folder.run(
        "graph",
        f"fsttablecompose {folder}/H.fst {folder}/CLG.fst | fstdeterminizestar --use-log=true | "
        f"fstrmsymbols {folder}/state-disambiguators | fstrmepslocal | fstminimizeencoded | "
        f"add-self-loops --self-loop-scale=1 --reorder=true {transitions} | "
        f"fstconvert --fst_type=const - {folder}/{GRAPH}",
    )
    folder.remove("CLG.fst")


def _rewritten(arpa: Path, names: Mapping[str, str]) -> Iterator[str]:
    """An ARPA file with each word renamed, and without the n-grams that hold a word with no name."""
    order = 0
    with arpa.open(encoding="utf-8") as file:
        for line in file:
            fields = line.split()
            if line.startswith("\\") and "-grams:" in line:
                order += 1
            if not order or len(fields) <= order:
                yield line.rstrip()
            elif all(word in names for word in fields[1 : order + 1]):
                words = " ".join(names[word] for word in fields[1 : order + 1])
                yield "\t".join([fields[0], words, *fields[order + 1 :]])
