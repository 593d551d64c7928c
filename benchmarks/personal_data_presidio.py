"""Presidio's masks for `personal_data.py`, which runs this in an environment of its own.

That needs presidio-analyzer, and spaCy's fr_core_news_md and en_core_web_sm. Standard input is a JSON list
of languages and texts. Every type but organisations and nationalities is masked, so all places and dates are.
"""

import json
import sys

import spacy
import tldextract
from presidio_analyzer import AnalyzerEngine
from presidio_analyzer.nlp_engine import SpacyNlpEngine

MODELS = {"fr": "fr_core_news_md", "en": "en_core_web_sm"}


def main():
    # Its bundled list of domains serves, so nothing is fetched.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    engine = SpacyNlpEngine([{"lang_code": code, "model_name": name} for code, name in MODELS.items()])
    engine.nlp = {code: spacy.load(name) for code, name in MODELS.items()}
    analyzer = AnalyzerEngine(nlp_engine=engine, supported_languages=list(MODELS))
    found = [analyzer.analyze(text, language) for language, text in json.load(sys.stdin)]
    masks = [
        [(item.start, item.end) for item in own if item.entity_type not in ("ORGANIZATION", "NRP")]
        for own in found
    ]
    json.dump(masks, sys.stdout)


if __name__ == "__main__":
    main()
